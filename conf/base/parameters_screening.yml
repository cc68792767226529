# After --params, write a list as words: --params "constraints.banned_elements=Hf Pb"
screening:
  temperature: null           # kelvin; null means the ensemble's target temperature
  temperature_range: null     # such as [500, 900]: rank by the mean zT over it instead
  top_n: 50                   # for each ranking and support level; 100,000 at most
  by_support: true            # a list for each support level
  dopant_margin: 0.02         # a material must beat each parent by this; null waives that

constraints:
  allowed_elements: null      # null allows every listed element
  banned_elements: []
  avoid_toxic: false          # true bans toxic_elements
  toxic_elements: [As, Cd, Os, Pb, Se, Te, Th, U]
  max_supply_risk: null       # of any element, from 1 to 10
  hosts: null                 # such as [NbFeSb, ZrCoBi]
  max_dopants: 3
  carrier_type: null          # n or p, judged by the electron count
  max_price: null             # USD per kg of the elements

space:
  elements:
    A: [Li, Mg, Ca, Sc, "Y", Ti, Zr, Hf, V, Nb, Ta]
    B: [Fe, Ru, Os, Co, Rh, Ir, Ni, Pd, Pt, Cu, Ag, Au, Zn, Cd]
    C: [Al, Ga, In, Si, Ge, Sn, Pb, Sb, Bi]
  lanthanides: false          # true adds thirteen to site A
  excluded: [U, Th, As]
  concentrations: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
  uniform_step: null          # such as 0.05: replaces the concentrations
  electrons: [17, 19]         # both ends are excluded
  stability:
    rule: fixed               # fixed, or training_hosts: the paper's cutoffs
    max_hull_distance: 0.15   # eV/atom, for the fixed rule
