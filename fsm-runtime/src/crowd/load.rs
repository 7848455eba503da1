//! Loading a crowd. It is read by hand, so that an error can name its agent.

use alloc::{boxed::Box, format, string::ToString, vec::Vec};
use core::fmt;
use core::marker::PhantomData;

use serde::de::value::UnitDeserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::roster::Roster;
use super::save::Payload;
use super::{AgentId, Crowd};
use crate::Machine;
use crate::machine::forget_loading;
use crate::save::{self, Decoder, Load, LoadError, Packed, SavedStream, VERSION, check_version};
use crate::stream::Origin;

impl<'de, M: Machine + Deserialize<'de>, D: DeserializeOwned> Deserialize<'de> for Crowd<M, D> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        Reader::<M, D, Plainly>::new().read(deserializer)
    }
}

impl<M: Load, D> Crowd<M, D> {
    /// Loads a crowd as `Deserialize` does, but gives the cause of a failure as a value, as [`save::load`] does.
    ///
    /// # Errors
    /// If the save is damaged, or an agent does not fit. [`LoadError::Agent`] says which.
    pub fn load<'de, R: Deserializer<'de>>(deserializer: R) -> Result<Self, LoadError>
    where
        D: DeserializeOwned,
    {
        let mut reader = Reader::<M, D, WithCause>::new();
        reader.read(deserializer).map_err(|error| reader.cause.unwrap_or_else(|| unreadable(&error)))
    }
}

fn unreadable(error: &impl fmt::Display) -> LoadError {
    LoadError::Unreadable(error.to_string())
}

/// A way to read a machine.
trait Method<'de, M> {
    fn read<R: Deserializer<'de>>(deserializer: R, cause: &mut Option<LoadError>) -> Result<M, R::Error>;
}

struct Plainly;

impl<'de, M: Deserialize<'de>> Method<'de, M> for Plainly {
    fn read<R: Deserializer<'de>>(deserializer: R, _: &mut Option<LoadError>) -> Result<M, R::Error> {
        M::deserialize(deserializer)
    }
}

struct WithCause;

impl<'de, M: Load> Method<'de, M> for WithCause {
    fn read<R: Deserializer<'de>>(deserializer: R, cause: &mut Option<LoadError>) -> Result<M, R::Error> {
        save::load(deserializer).map_err(|fault| R::Error::custom(cause.insert(fault)))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum CrowdField {
    Version,
    Seeds,
    SpareIds,
    RetiredIndices,
    Agents,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum AgentField {
    Id,
    Machine,
    Payload,
    /// Version 1 has this in place of the payload.
    Data,
}

/// What has been read so far.
struct Reader<M, D, How> {
    version: Option<u32>,
    seeds: Option<SavedStream>,
    spare_ids: Option<Vec<AgentId>>,
    retired_indices: Option<Vec<u32>>,
    agents: Option<Vec<(AgentId, M, D)>>,
    agent: (Option<AgentId>, Option<M>, Option<D>),
    decoder: Decoder,
    cause: Option<LoadError>,
    method: PhantomData<How>,
}

/// The next value of a struct, which a format may give as a map or as a list.
trait Values<'de> {
    type Error: Error;

    fn seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Self::Error>;

    fn value<T: Deserialize<'de>>(&mut self) -> Result<T, Self::Error> {
        self.seed(PhantomData)
    }
}

struct Named<A>(A);

impl<'de, A: MapAccess<'de>> Values<'de> for Named<A> {
    type Error = A::Error;

    fn seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

struct Listed<A>(A);

impl<'de, A: SeqAccess<'de>> Values<'de> for Listed<A> {
    type Error = A::Error;

    fn seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_element_seed(seed)?.ok_or_else(|| A::Error::custom("a list of fields is cut short"))
    }
}

fn required<T, E: Error>(value: &mut Option<T>, name: &'static str) -> Result<T, E> {
    value.take().ok_or_else(|| E::missing_field(name))
}

impl<'de, M: Machine, D: DeserializeOwned, How: Method<'de, M>> Reader<M, D, How> {
    fn new() -> Self {
        Self {
            version: None,
            seeds: None,
            spare_ids: None,
            retired_indices: None,
            agents: None,
            agent: (None, None, None),
            decoder: Decoder::default(),
            cause: None,
            method: PhantomData,
        }
    }

    fn fail<E: Error>(&mut self, cause: LoadError) -> E {
        E::custom(self.cause.insert(cause))
    }

    fn read<R: Deserializer<'de>>(&mut self, deserializer: R) -> Result<Crowd<M, D>, R::Error> {
        Level::Crowd.of(self).deserialize(deserializer)?;
        required(&mut self.version, "version")?;
        let seeds = required(&mut self.seeds, "seeds")?.stream(Origin::Arbitrary).map_err(|fault| self.fail(fault))?;
        let (spare, retired) =
            (required(&mut self.spare_ids, "spare_ids")?, required(&mut self.retired_indices, "retired_indices")?);
        let (agents, mut crowd) = (required(&mut self.agents, "agents")?, Crowd::with_seeds(seeds));
        crowd.reserve(agents.len());
        crowd.roster =
            Roster::restore(agents.iter().map(|agent| agent.0).collect(), &spare, retired).map_err(|index| {
                let reason = format!("the crowd's ids are damaged: index {index} is repeated or too high");
                self.cause = Some(unreadable(&reason));
                R::Error::custom(reason)
            })?;
        for (_, mut machine, data) in agents {
            forget_loading(&mut machine);
            crowd.push(machine, data);
        }
        Ok(crowd)
    }

    fn crowd_field<V: Values<'de>>(&mut self, field: CrowdField, values: &mut V) -> Result<(), V::Error> {
        match field {
            // Checked as it is read, before the fields that another version may have changed.
            CrowdField::Version => check_version(*self.version.insert(values.value()?)).map_err(|it| self.fail(it))?,
            CrowdField::Seeds => self.seeds = Some(values.value()?),
            CrowdField::SpareIds => self.spare_ids = Some(values.value()?),
            CrowdField::RetiredIndices => self.retired_indices = Some(values.value()?),
            CrowdField::Agents => values.seed(Level::Agents.of(self))?,
        }
        Ok(())
    }

    fn agent_field<V: Values<'de>>(&mut self, field: AgentField, values: &mut V) -> Result<(), V::Error> {
        match field {
            AgentField::Id => self.agent.0 = Some(values.value()?),
            AgentField::Machine => values.seed(Level::Machine.of(self))?,
            AgentField::Data => self.agent.2 = Some(values.value()?),
            AgentField::Payload => {
                self.agent.2 = Some(match values.value::<Payload<D, Packed<'de>>>()? {
                    Payload::Plain(data) => data,
                    Payload::Packed(packed) => self.decoder.unpack(packed).map_err(|it| self.fail(unreadable(&it)))?,
                });
            }
        }
        Ok(())
    }

    fn agent<R: Deserializer<'de>>(&mut self, deserializer: R) -> Result<(), R::Error> {
        deserializer.deserialize_struct("Agent", &["id", "machine", "payload"], Level::Agent.of(self))?;
        if self.agent.2.is_none() && self.version.is_none_or(|version| version == 1) {
            // TOML leaves out data that is `None`.
            self.agent.2 = D::deserialize(UnitDeserializer::<R::Error>::new()).ok();
        }
        let (machine, data) = (required(&mut self.agent.1, "machine")?, required(&mut self.agent.2, "payload")?);
        let id = required(&mut self.agent.0, "id")?;
        self.agents.get_or_insert_default().push((id, machine, data));
        Ok(())
    }

    /// Puts the agent that was being read into an error.
    fn blame<E: Error>(&mut self, error: &E) -> E {
        let (place, id) = (self.agents.as_ref().map_or(0, Vec::len), self.agent.0);
        let cause = Box::new(self.cause.take().unwrap_or_else(|| unreadable(error)));
        self.cause = Some(LoadError::Agent { place, id, cause });
        E::custom(format_args!("{}: {error}", save::agent_name(place, id)))
    }
}

#[derive(Clone, Copy)]
enum Level {
    Crowd,
    Agents,
    Agent,
    Machine,
}

impl Level {
    fn of<M, D, How>(self, reader: &mut Reader<M, D, How>) -> Part<'_, M, D, How> {
        Part(self, reader)
    }
}

/// Reads one part of the save into the reader.
struct Part<'r, M, D, How>(Level, &'r mut Reader<M, D, How>);

impl<'de, M: Machine, D: DeserializeOwned, How: Method<'de, M>> DeserializeSeed<'de> for Part<'_, M, D, How> {
    type Value = ();

    fn deserialize<R: Deserializer<'de>>(self, deserializer: R) -> Result<(), R::Error> {
        const FIELDS: &[&str] = &["version", "seeds", "spare_ids", "retired_indices", "agents"];
        match self {
            Self(Level::Crowd, _) => deserializer.deserialize_struct("Crowd", FIELDS, self),
            Self(Level::Agents, _) => deserializer.deserialize_seq(self),
            Self(Level::Agent, reader) => reader.agent(deserializer).map_err(|error| reader.blame(&error)),
            Self(Level::Machine, reader) => {
                How::read(deserializer, &mut reader.cause).map(|it| reader.agent.1 = Some(it))
            }
        }
    }
}

impl<'de, M: Machine, D: DeserializeOwned, How: Method<'de, M>> Visitor<'de> for Part<'_, M, D, How> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.0 {
            Level::Crowd => "a saved crowd",
            Level::Agents => "a list of agents",
            Level::Agent | Level::Machine => "a saved agent",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        use CrowdField::{Agents, RetiredIndices, Seeds, SpareIds, Version};
        let (Self(level, reader), values) = (self, &mut Listed(list));
        match level {
            Level::Crowd => [Version, Seeds, SpareIds, RetiredIndices, Agents]
                .into_iter()
                .try_for_each(|it| reader.crowd_field(it, values)),
            Level::Agents => {
                reader.agents = Some(Vec::new());
                while values.0.next_element_seed(Level::Agent.of(reader))?.is_some() {}
                Ok(())
            }
            Level::Agent | Level::Machine => {
                let last = if reader.version.unwrap_or(VERSION) == 1 { AgentField::Data } else { AgentField::Payload };
                [AgentField::Id, AgentField::Machine, last]
                    .into_iter()
                    .try_for_each(|it| reader.agent_field(it, values))
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let values = &mut Named(map);
        match self.0 {
            Level::Crowd => {
                while let Some(field) = values.0.next_key()? {
                    self.1.crowd_field(field, values)?;
                }
            }
            Level::Agents => return Err(A::Error::invalid_type(serde::de::Unexpected::Map, &self)),
            Level::Agent | Level::Machine => {
                while let Some(field) = values.0.next_key()? {
                    self.1.agent_field(field, values)?;
                }
            }
        }
        Ok(())
    }
}

impl Roster {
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
