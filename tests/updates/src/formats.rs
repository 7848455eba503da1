//! The formats under test.

use fsm_runtime::save::{self, Load};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Ron,
    Toml,
    /// With structs as lists, which is its default.
    MessagePack,
    NamedMessagePack,
    Cbor,
    Postcard,
    Bincode,
}

use Format::*;

pub const ALL: [Format; 8] = [Json, Ron, Toml, MessagePack, NamedMessagePack, Cbor, Postcard, Bincode];

fn text(error: impl ToString) -> String {
    error.to_string()
}

impl Format {
    pub fn save(self, value: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::new();
        let result = match self {
            Json => serde_json::to_vec(value).map_err(text),
            Ron => ron::to_string(value).map(Vec::from).map_err(text),
            Toml => toml::to_string(value).map(Vec::from).map_err(text),
            MessagePack => rmp_serde::to_vec(value).map_err(text),
            NamedMessagePack => rmp_serde::to_vec_named(value).map_err(text),
            Cbor => ciborium::into_writer(value, &mut bytes).map(|()| bytes).map_err(text),
            Postcard => postcard::to_allocvec(value).map_err(text),
            Bincode => bincode::serde::encode_to_vec(value, bincode::config::standard()).map_err(text),
        };
        result.unwrap_or_else(|error| panic!("{self:?} cannot write it: {error}"))
    }

    pub fn load<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        match self {
            Json => serde_json::from_slice(bytes).map_err(text),
            Ron => ron::de::from_bytes(bytes).map_err(text),
            Toml => toml::from_slice(bytes).map_err(text),
            MessagePack | NamedMessagePack => rmp_serde::from_slice(bytes).map_err(text),
            Cbor => ciborium::from_reader(bytes).map_err(text),
            Postcard => postcard::from_bytes(bytes).map_err(text),
            Bincode => {
                bincode::serde::decode_from_slice(bytes, bincode::config::standard()).map(|it| it.0).map_err(text)
            }
        }
    }

    /// As [`Format::load`], but with the message that postcard would drop.
    pub fn load_machine<M: Load + DeserializeOwned>(self, bytes: &[u8]) -> Result<M, String> {
        if self == Postcard {
            save::load(&mut postcard::Deserializer::from_bytes(bytes)).map_err(text)
        } else {
            self.load(bytes)
        }
    }

    /// Saves a value, and loads it as another type.
    #[track_caller]
    pub fn carry<T: DeserializeOwned>(self, value: &impl Serialize) -> T {
        self.load(&self.save(value)).unwrap_or_else(|error| panic!("{self:?} cannot load it: {error}"))
    }
}
