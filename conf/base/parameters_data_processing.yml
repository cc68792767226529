data:
  use_public: true        # false trains on the lab's files alone
