//! Checks that each name in an older save can stand for only one state, or one value of a state.

use alloc::{collections::BTreeMap, format, string::String};

use super::Resolver;
use super::states::Pending;
use crate::syntax::text;

impl Resolver<'_> {
    pub fn check_former_names(&mut self, states: &[Pending]) {
        let mut owners = BTreeMap::new();
        for state in states {
            for was in &state.former_names {
                let (old, new) = (was.value(), &state.name);
                let message = match owners.insert(old.clone(), new) {
                    _ if old == text::name(new) => format!("`was` takes the name that `{new}` had before; write that"),
                    _ if self.ids.contains_key(&old) => format!(
                        "a save in `{old}` could mean either state; give the state that is now called `{old}` another name"
                    ),
                    Some(first) => format!("`{first}` already says that it was `{old}`; remove one of the two"),
                    None => continue,
                };
                self.report.error(was.span(), message);
            }
            self.check_aliases(state);
        }
    }

    fn check_aliases(&mut self, state: &Pending) {
        let mut owners: BTreeMap<String, _> = state.fields().map(|field| (text::name(&field.name), field)).collect();
        for field in state.fields() {
            for alias in &field.saving.aliases {
                if let Some(other) = owners.insert(alias.clone(), field) {
                    let message = format!("`{alias}` already names `{}` in a save; remove this alias", other.name);
                    self.report.error(field.name.span(), message);
                }
            }
        }
    }
}
