//! Saving and loading.

mod comparing;
mod damage;
mod derives;
mod generic_hosts;
mod instances;
mod kept;
mod kinds;
mod reshaping;
mod stalls;
mod support;
mod updates;
