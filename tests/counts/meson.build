executable('counts', 'main.cpp', dependencies: [golden_dep, board_dep], build_by_default: false)
