# bare metal on an emulated Cortex-M7: the golden cases, the firmware's footprint, an instruction count
source tools/checks/targets.bash
cortex_m cortex-m7 mps2-an500
at_most "remembering and searching" "$(counted remember)" 30 "million instructions"
summarize
