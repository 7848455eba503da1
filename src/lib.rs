//! Owns the workspace's tests and examples. Games depend on `fsm-runtime`.
