//! The procedural macro behind `fsm_runtime::state_machine!`.
