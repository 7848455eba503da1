//! The procedural macro behind `fsm_runtime::state_machine!`. Depend on `fsm-runtime`, not on this crate.

mod expand;
#[cfg(feature = "xml")]
mod from_file;
#[cfg(test)]
mod mutation;

/// Takes the path of the runtime, a semicolon, and the machines.
#[doc(hidden)]
#[proc_macro]
pub fn state_machine(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::invocation(input.into()).into()
}
