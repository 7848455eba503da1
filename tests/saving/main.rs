//! Saving and loading.

mod comparing;
mod damage;
mod derives;
mod instances;
mod kept;
mod kinds;
mod support;
mod updates;
