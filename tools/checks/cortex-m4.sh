# bare metal on an emulated Cortex-M4: the golden cases, the firmware's footprint, an instruction count
source tools/checks/targets.bash
cortex_m cortex-m4 mps2-an386
at_most "digits recall" "$(counted recall)" 1.6 "instructions a multiply-add"
summarize
