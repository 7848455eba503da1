//! Saving and loading.

mod comparing;
mod damage;
mod derives;
mod edited_lines;
mod generic_hosts;
mod instances;
mod kept;
mod kinds;
mod locals;
mod renames;
mod reshaping;
mod stalls;
mod strict;
mod support;
mod updates;
