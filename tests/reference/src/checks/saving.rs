//! Saving and loading after every call changes nothing.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::for_each_script;
use crate::compiled::{Case, Outermost};
use crate::probe::{Odds, Probe};
use crate::subject::{Call, Reply, Subject, View};

#[derive(Clone, Copy)]
enum Format {
    Json,
    Postcard,
}

trait Saved: Subject {
    /// Replaces the machine with one loaded from its save, and says whether the two were equal.
    fn reload(&mut self, format: Format) -> bool;
}

impl<M: Outermost + PartialEq + Serialize + DeserializeOwned> Saved for M {
    fn reload(&mut self, format: Format) -> bool {
        let (mut json, mut postcard) = (Vec::new(), postcard::Serializer { output: Default::default() });
        let loaded = match format {
            Format::Json => {
                self.serialize(&mut serde_json::Serializer::new(&mut json)).unwrap();
                M::deserialize(&mut serde_json::Deserializer::from_slice(&json)).map_err(text)
            }
            Format::Postcard => {
                self.serialize(&mut postcard).unwrap();
                M::deserialize(&mut postcard::Deserializer::from_bytes(&bytes(postcard.output))).map_err(text)
            }
        };
        match loaded {
            Ok(loaded) => std::mem::replace(self, loaded) == *self,
            Err(error) => panic!("{error}"),
        }
    }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn bytes(output: postcard::ser_flavors::AllocVec) -> Vec<u8> {
    postcard::ser_flavors::Flavor::finalize(output).unwrap()
}

/// A machine that is saved and loaded when new, and after every call, whether or not that panicked.
struct Reloading {
    machine: Box<dyn Saved>,
    format: Format,
}

type Constructor = fn(u64) -> Box<dyn Saved>;

fn construct<M: Outermost + Saved>(seed: u64) -> Box<dyn Saved> {
    Box::new(M::seeded(seed))
}

impl Reloading {
    fn new(case: &Case, seed: u64, format: Format) -> Self {
        let machines = all_machines!(construct as Constructor);
        let (_, construct) = machines.iter().find(|machine| machine.0 == case.spec.seed).unwrap();
        let mut reloading = Self { machine: construct(seed), format };
        reloading.reload();
        reloading
    }

    fn reload(&mut self) {
        assert!(self.machine.reload(self.format), "the loaded machine is not equal to the saved one");
    }
}

impl Subject for Reloading {
    fn call(&mut self, call: Call, probe: &mut Probe) -> Reply {
        let reply = catch_unwind(AssertUnwindSafe(|| self.machine.call(call, probe)));
        self.reload();
        reply.unwrap_or_else(|payload| resume_unwind(payload))
    }

    fn views(&self) -> Vec<View> {
        self.machine.views()
    }
}

#[test]
fn saving_and_loading_after_every_call_gives_the_same_trace_as_never_saving() {
    for_each_script(2, Odds::Real, |case, script| {
        let expected = script.play(&mut *case.seeded(script.seed));
        for format in [Format::Json, Format::Postcard] {
            script.assert_same(&expected, &script.play(&mut Reloading::new(case, script.seed, format)));
        }
    });
}

#[test]
fn saving_and_loading_gives_the_same_trace_when_handlers_panic() {
    for_each_script(4, Odds::Real, |case, script| {
        let format = if script.seed % 2 == 0 { Format::Json } else { Format::Postcard };
        let expected = script.play_with_panics(&mut *case.seeded(script.seed));
        script.assert_same(&expected, &script.play_with_panics(&mut Reloading::new(case, script.seed, format)));
    });
}
