//! Saving a crowd: its agents in order, the ids that are yet to be given, and where its streams come from.

use serde::ser::{Error as _, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{AgentId, Crowd};
use crate::Machine;
use crate::save::{Encoder, SavedStream, VERSION};

#[derive(Serialize)]
#[serde(rename = "Crowd")]
struct Saved<'a, Agents> {
    version: u32,
    seeds: SavedStream,
    spare_ids: &'a [AgentId],
    retired_indices: &'a [u32],
    agents: Agents,
}

#[derive(Serialize)]
#[serde(rename = "Agent")]
struct SavedAgent<M, P> {
    id: AgentId,
    machine: M,
    payload: P,
}

/// An agent's data. In a binary format it is packed, and only its first use of a name spells that out.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Payload<D, P> {
    Plain(D),
    Packed(P),
}

/// One number, so that it can be the key of a map in JSON.
impl Serialize for AgentId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AgentId {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        u64::deserialize(deserializer).map(Self::from_bits)
    }
}

struct Agents<'a, M, D>(&'a Crowd<M, D>);

impl<M: Machine + Clone + Serialize, D: Serialize> Serialize for Agents<'_, M, D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (is_text, mut encoder) = (serializer.is_human_readable(), Encoder::default());
        let mut list = serializer.serialize_seq(Some(self.0.len()))?;
        for agent in self.0.iter() {
            let packed = encoder.pack(agent.data, is_text).map_err(S::Error::custom)?;
            let payload = packed.map_or(Payload::Plain(agent.data), Payload::Packed);
            list.serialize_element(&SavedAgent { id: agent.id, machine: agent.to_machine(), payload })?;
        }
        list.end()
    }
}

/// Machines must be `Clone`, since it is a copy of each whose clocks are brought up to date.
impl<M: Machine + Clone + Serialize, D: Serialize> Serialize for Crowd<M, D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (spare_ids, retired_indices) = (&self.roster.ids[self.roster.len..], &self.roster.retired[..]);
        let seeds = SavedStream::new(self.seeds);
        Saved { version: VERSION, seeds, spare_ids, retired_indices, agents: Agents(self) }.serialize(serializer)
    }
}
