//! Packing a value.

use alloc::vec::Vec;

use serde::{Serialize, Serializer, ser};

use super::{Error, MAX_DEPTH, Packed, tag};

type Name = &'static str;
type Done = Result<(), Error>;

/// Packs values one after another. A name is spelt out once, so one [`Decoder`](super::Decoder) must read them all.
#[derive(Default)]
pub(crate) struct Encoder {
    bytes: Vec<u8>,
    names: Vec<Name>,
    depth: u32,
    /// How many parts of the value some text format would lose or refuse.
    awkward: usize,
}

impl Encoder {
    /// The value packed, or `None` if the format is text and the value is safe in it as it is.
    pub fn pack<T: Serialize + ?Sized>(&mut self, value: &T, is_text: bool) -> Result<Option<Packed<'_>>, Error> {
        self.bytes.clear();
        self.bytes.reserve(64);
        (self.depth, self.awkward) = (0, 0);
        if is_text {
            // The last value may not have been written, and a text format may reorder those that are.
            self.names.clear();
        }
        value.serialize(&mut *self)?;
        Ok((!is_text || self.awkward > 0).then(|| Packed(self.bytes.as_slice().into())))
    }

    fn put(&mut self, tag: u8) -> Done {
        self.bytes.push(tag);
        Ok(())
    }

    fn number(&mut self, tag: u8, mut number: u128) -> Done {
        self.bytes.push(tag);
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.put(number as u8)
    }

    fn sized(&mut self, tag: u8, bytes: &[u8]) -> Done {
        self.number(tag, bytes.len() as u128)?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn float(&mut self, tag: u8, bytes: &[u8], is_finite: bool) -> Done {
        self.awkward += usize::from(!is_finite);
        self.bytes.push(tag);
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn name(&mut self, name: Name) -> Done {
        match self.names.iter().rev().position(|&known| known == name) {
            Some(age) if age < usize::from(tag::SMALL - tag::RECENT_NAME) => self.put(tag::RECENT_NAME + age as u8),
            Some(age) => self.number(tag::OLD_NAME, age as u128),
            None => {
                self.names.push(name);
                self.sized(tag::NAME, name.as_bytes())
            }
        }
    }

    fn variant(&mut self, name: Name) -> Done {
        self.put(tag::VARIANT)?;
        self.name(name)
    }

    fn open(&mut self, tag: u8) -> Result<&mut Self, Error> {
        self.put(tag).map(|()| self)
    }

    /// Packs a value that is inside another, and gives its tag.
    fn inner<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<u8, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::too_deep());
        }
        let start = self.bytes.len();
        self.depth += 1;
        value.serialize(&mut *self)?;
        self.depth -= 1;
        Ok(self.bytes[start])
    }
}

macro_rules! widen {
    ($wide:ident: $($method:ident($type:ty))*) => {$(
        fn $method(self, number: $type) -> Done {
            self.$wide(number.into())
        }
    )*};
}

impl Serializer for &mut Encoder {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    widen!(serialize_u128: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64));
    widen!(serialize_i128: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64));

    fn serialize_u128(self, number: u128) -> Done {
        self.awkward += usize::from(i64::try_from(number).is_err());
        if number < 128 { self.put(tag::SMALL + number as u8) } else { self.number(tag::UNSIGNED, number) }
    }

    fn serialize_i128(self, number: i128) -> Done {
        if let Ok(number) = u128::try_from(number) {
            return self.serialize_u128(number);
        }
        self.awkward += usize::from(i64::try_from(number).is_err());
        self.number(tag::NEGATIVE, !number as u128)
    }

    fn serialize_f32(self, number: f32) -> Done {
        self.float(tag::F32, &number.to_le_bytes(), number.is_finite())
    }

    fn serialize_f64(self, number: f64) -> Done {
        // If its type became `f32`, a text format would read one that is too large as infinite.
        self.float(tag::F64, &number.to_le_bytes(), (number as f32).is_finite())
    }

    fn serialize_bool(self, value: bool) -> Done {
        self.put(if value { tag::TRUE } else { tag::FALSE })
    }

    fn serialize_char(self, character: char) -> Done {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Done {
        self.sized(tag::TEXT, text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.sized(tag::BYTES, bytes)
    }

    fn serialize_none(self) -> Done {
        self.awkward += 1;
        self.put(tag::NONE)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.open(tag::SOME)?.inner(value).map(drop)
    }

    fn serialize_unit(self) -> Done {
        self.awkward += 1;
        self.put(tag::UNIT)
    }

    fn serialize_unit_struct(self, _: Name) -> Done {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Done {
        self.name(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Done {
        // Unlike a bare `None`, this would not come back if TOML left it out of a struct.
        let is_none = self.inner(value)? == tag::NONE;
        self.awkward += usize::from(is_none);
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, _: u32, variant: Name, value: &T) -> Done {
        self.variant(variant)?;
        self.inner(value).map(drop)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(tag::LIST)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.open(tag::LIST)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self, Error> {
        self.open(tag::LIST)
    }

    fn serialize_tuple_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Result<Self, Error> {
        self.variant(variant)?;
        self.open(tag::LIST)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(tag::MAP)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self, Error> {
        self.open(tag::MAP)
    }

    fn serialize_struct_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Result<Self, Error> {
        self.variant(variant)?;
        self.open(tag::MAP)
    }

    /// Serde's buffer for tagged enums always says so when it is read, and types must agree with it.
    fn is_human_readable(&self) -> bool {
        true
    }
}

macro_rules! lists {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for &mut Encoder {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
                self.inner(value).map(drop)
            }

            fn end(self) -> Done {
                self.put(tag::END)
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($trait:ident)*) => {$(
        impl ser::$trait for &mut Encoder {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Done {
                self.name(name)?;
                // TOML leaves such a field out, and serde reads that as `None`.
                let is_none = self.inner(value)? == tag::NONE;
                self.awkward -= usize::from(is_none);
                Ok(())
            }

            fn end(self) -> Done {
                self.put(tag::END)
            }
        }
    )*};
}

structs!(SerializeStruct SerializeStructVariant);

impl ser::SerializeMap for &mut Encoder {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        let is_text = matches!(self.inner(key)?, tag::TEXT | tag::NAME..tag::SMALL);
        self.awkward += usize::from(!is_text);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.inner(value).map(drop)
    }

    fn end(self) -> Done {
        self.put(tag::END)
    }
}
