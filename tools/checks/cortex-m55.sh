# bare metal on an emulated Cortex-M55: the golden cases, the firmware's footprint, an instruction count
source tools/checks/targets.bash
cortex_m cortex-m55 mps3-an547
at_most "digits recall" "$(counted recall)" 0.5 "instructions a multiply-add"
summarize
