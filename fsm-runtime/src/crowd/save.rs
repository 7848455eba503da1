//! Saving a crowd: its agents in order, the ids that are yet to be given, and where its streams come from.

use alloc::vec::Vec;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::roster::Roster;
use super::{AgentId, Crowd};
use crate::Machine;
use crate::machine::forget_loading;
use crate::save::{SavedStream, VERSION, check_version};
use crate::stream::Origin;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Crowd", deny_unknown_fields)]
struct Saved<Agents> {
    version: Version,
    seeds: SavedStream,
    spare_ids: Vec<AgentId>,
    retired_indices: Vec<u32>,
    agents: Agents,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Agent", deny_unknown_fields)]
struct SavedAgent<M, D> {
    id: AgentId,
    machine: M,
    data: D,
}

/// Checked as it is read, before the fields that another version may have changed.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = crate::save::LoadError;

    fn try_from(version: u32) -> Result<Self, Self::Error> {
        check_version(version).map(|()| Self)
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        VERSION
    }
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
        let agents = self.0.iter();
        serializer.collect_seq(agents.map(|it| SavedAgent { id: it.id, machine: it.to_machine(), data: it.data }))
    }
}

/// Machines must be `Clone`, since it is a copy of each whose clocks are brought up to date.
impl<M: Machine + Clone + Serialize, D: Serialize> Serialize for Crowd<M, D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (spare_ids, retired_indices) = self.roster.unused();
        let seeds = SavedStream::new(self.seeds);
        Saved { version: Version, seeds, spare_ids, retired_indices, agents: Agents(self) }.serialize(serializer)
    }
}

impl<'de, M: Machine + Deserialize<'de>, D: Deserialize<'de>> Deserialize<'de> for Crowd<M, D> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        let saved = Saved::<Vec<SavedAgent<M, D>>>::deserialize(deserializer)?;
        let mut crowd = Self::with_seeds(saved.seeds.stream(Origin::Arbitrary).map_err(R::Error::custom)?);
        let ids = saved.agents.iter().map(|agent| agent.id).collect();
        crowd.reserve(saved.agents.len());
        crowd.roster = Roster::restore(ids, &saved.spare_ids, saved.retired_indices).map_err(|index| {
            R::Error::custom(format_args!("the crowd's ids are damaged: index {index} is repeated or too high"))
        })?;
        for SavedAgent { mut machine, data, .. } in saved.agents {
            forget_loading(&mut machine);
            crowd.push(machine, data);
        }
        Ok(crowd)
    }
}

impl Roster {
    fn unused(&self) -> (Vec<AgentId>, Vec<u32>) {
        (self.ids[self.len..].to_vec(), self.retired.clone())
    }

    /// Fails with an index, unless they are all different and count from 0 without a gap.
    fn restore(mut ids: Vec<AgentId>, spare: &[AgentId], retired: Vec<u32>) -> Result<Self, usize> {
        let len = ids.len();
        ids.extend(spare);
        let mut places = alloc::vec![None; ids.len() + retired.len()];
        let indices = ids.iter().map(|id| id.index()).chain(retired.iter().map(|&index| index as usize));
        for (place, index) in indices.enumerate() {
            *places.get_mut(index).filter(|place| place.is_none()).ok_or(index)? = Some(place as u32);
        }
        Ok(Self { ids, places: places.iter().map(|place| place.unwrap_or(0)).collect(), retired, len })
    }
}
