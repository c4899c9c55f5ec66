version: 3
dialogues: 20
options: {open_slots: false}
baselines: [{use: handcrafted, options: {interface: 1}}]
algorithms: []
