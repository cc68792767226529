hull_refresh:             # the Materials Project's key comes from MP_API_KEY, never from a file
  oqmd_url: https://oqmd.org/oqmdapi/formationenergy
  mp_url: https://api.materialsproject.org/materials/summary/
  page_size: 1000
  attempts: 6             # for each page
  first_wait: 2           # seconds before the second attempt; it then doubles
  timeout: 120            # seconds for one reply
