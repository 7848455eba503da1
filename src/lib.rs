//! Owns the workspace's tests and examples. Games depend on `fsm-runtime`.

#[cfg(doctest)]
#[doc = include_str!("../docs/diagrams.md")]
mod diagrams {}

#[cfg(doctest)]
#[doc = include_str!("../docs/observers.md")]
mod observers {}

#[cfg(doctest)]
#[doc = include_str!("../docs/data-machines.md")]
mod data_machines {}

#[cfg(doctest)]
#[doc = include_str!("../docs/saving.md")]
mod saving {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/language.md")]
mod language {}

#[cfg(doctest)]
#[doc = include_str!("../docs/kinds.md")]
mod kinds {}

#[cfg(doctest)]
#[doc = include_str!("../docs/order.md")]
mod order {}

#[cfg(doctest)]
#[doc = include_str!("../docs/crowds.md")]
mod crowds {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}
