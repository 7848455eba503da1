//! Values of the user's own types, by name in every format.
//!
//! They come as nested pairs of options, `(a, (b, ()))`, so that states with the same types share their code.
//! The name of a value that is [packed](super::packed) starts with [`PACKED`].

use alloc::{format, string::String};
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::ser::{Error as _, SerializeMap};
use serde::{Deserializer, Serialize, Serializer};

use super::error::Failure;
use super::packed::{Decoder, Encoder, Packed};

const PACKED: &str = "#";

type Name = &'static str;

/// References to values that can be saved. Those that are `None` are left out.
pub trait WriteFields {
    fn count(&self) -> usize;

    fn write<W: SerializeMap>(&self, names: &[Name], is_text: bool, map: &mut W) -> Result<(), W::Error>;
}

impl WriteFields for () {
    fn count(&self) -> usize {
        0
    }

    fn write<W: SerializeMap>(&self, _: &[Name], _: bool, _: &mut W) -> Result<(), W::Error> {
        Ok(())
    }
}

impl<First: Serialize, Rest: WriteFields> WriteFields for (Option<&First>, Rest) {
    fn count(&self) -> usize {
        usize::from(self.0.is_some()) + self.1.count()
    }

    fn write<W: SerializeMap>(&self, names: &[Name], is_text: bool, map: &mut W) -> Result<(), W::Error> {
        if let Some(value) = self.0 {
            match Encoder::default().pack(value, is_text).map_err(W::Error::custom)? {
                Some(packed) => map.serialize_entry(&[PACKED, names[0]].concat(), &packed)?,
                None => map.serialize_entry(names[0], value)?,
            }
        }
        self.1.write(&names[1..], is_text, map)
    }
}

/// Writes the values as that of an entry.
pub fn write_fields<F: WriteFields, W: SerializeMap>(names: &[Name], fields: F, map: &mut W) -> Result<(), W::Error> {
    map.serialize_value(&Writer(names, fields))
}

struct Writer<'a, F>(&'a [Name], F);

impl<F: WriteFields> Serialize for Writer<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Only here is the answer the format's own: around a flattened or tagged machine, serde gives its default.
        let is_text = serializer.is_human_readable();
        let mut map = serializer.serialize_map(Some(self.1.count()))?;
        self.1.write(self.0, is_text, &mut map)?;
        map.end()
    }
}

/// Values that can be loaded. Those that a save lacks are `None`.
pub trait ReadFields: Default {
    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        index: usize,
        is_packed: bool,
        map: &mut A,
    ) -> Result<(), Failure<A::Error>>;
}

/// Passes over a value.
impl ReadFields for () {
    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        _: usize,
        is_packed: bool,
        map: &mut A,
    ) -> Result<(), Failure<A::Error>> {
        if is_packed { map.next_value::<Packed<'_>>().map(drop) } else { map.next_value::<IgnoredAny>().map(drop) }
            .map_err(Failure::Format)
    }
}

impl<First: DeserializeOwned, Rest: ReadFields> ReadFields for (Option<First>, Rest) {
    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        index: usize,
        is_packed: bool,
        map: &mut A,
    ) -> Result<(), Failure<A::Error>> {
        if let Some(index) = index.checked_sub(1) {
            return self.1.read(index, is_packed, map);
        } else if self.0.is_some() {
            return Err(Failure::Value("the save has another value for the same place".into()));
        }
        self.0 = Some(if is_packed {
            Decoder::default().unpack(map.next_value().map_err(Failure::Format)?)?
        } else {
            map.next_value().map_err(Failure::Format)?
        });
        Ok(())
    }
}

/// Reads the values, each of which has one of its `names`, from that of an entry. With no `map`, the save has no such entry.
pub fn read_fields<'de, F: ReadFields, A: MapAccess<'de>>(
    names: &[&[Name]],
    map: Option<&mut A>,
) -> Result<F, Failure<A::Error>> {
    let Some(map) = map else { return Ok(F::default()) };
    let mut cause = None;
    let fields = map.next_value_seed(Reader { names, cause: &mut cause, fields: PhantomData });
    fields.map_err(|error| cause.map_or(Failure::Format(error), Failure::Value))
}

/// The value of a parameter, which nothing but a transition can compute.
pub fn require<T, E>(value: Option<T>, name: &str) -> Result<T, Failure<E>> {
    let lack = || format!("the save lacks the parameter `{name}`; give it `#[serde(default)]` or an `alias`");
    value.ok_or_else(|| Failure::Value(lack()))
}

struct Reader<'a, F> {
    names: &'a [&'a [Name]],
    /// Why a value does not fit. The format's own error may not keep a message.
    cause: &'a mut Option<String>,
    fields: PhantomData<F>,
}

impl<'de, F: ReadFields> DeserializeSeed<'de> for Reader<'_, F> {
    type Value = F;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<F, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, F: ReadFields> Visitor<'de> for Reader<'_, F> {
    type Value = F;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("values by name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<F, A::Error> {
        let mut fields = F::default();
        while let Some(key) = map.next_key::<String>()? {
            let name = key.strip_prefix(PACKED).unwrap_or(&key);
            let index = self.names.iter().position(|names| names.contains(&name)).unwrap_or(self.names.len());
            fields.read(index, name.len() < key.len(), &mut map).map_err(|failure| match failure {
                Failure::Format(error) => error,
                other => A::Error::custom(self.cause.insert(format!("`{name}`: {other}"))),
            })?;
        }
        Ok(fields)
    }
}
