executable('rig', 'rig.c', 'trials.c', dependencies: dependency('ecphor'), override_options: ['c_std=gnu99'])
