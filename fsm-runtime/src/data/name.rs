//! The names of states, events, actions and callbacks: interned at run time, or generated enums.

use core::fmt::{self, Debug, Display};
use core::hash::{Hash, Hasher};
use std::collections::HashMap;
use std::sync::{LazyLock, PoisonError, RwLock};
use std::{boxed::Box, string::String};

use fsm_model::xml::did_you_mean;

/// A state, event, action or callback: a [`Tag`], or an enum that `state_machine!` made from a file.
pub trait Name: Copy + Eq + Hash + Debug + Display + Send + Sync + 'static {
    /// Every value, if their number is fixed.
    const ALL: &'static [Self];

    /// The value that a file spells this way.
    fn from_name(name: &str) -> Option<Self>;

    /// The spelling in the file.
    fn name(self) -> &'static str;

    /// A number that no other value has.
    #[doc(hidden)]
    fn key(self) -> usize;
}

/// The error of parsing a name that a generated enum lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    name: String,
    hint: String,
}

impl UnknownName {
    #[doc(hidden)]
    pub fn parse<N: Name>(name: &str) -> Result<N, Self> {
        let known = N::ALL.iter().map(|known| known.name());
        N::from_name(name).ok_or_else(|| Self { name: name.into(), hint: did_you_mean(name, known) })
    }
}

impl Display for UnknownName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "unknown name `{}`{}", self.name, self.hint)
    }
}

impl core::error::Error for UnknownName {}

/// The types by which a game knows a machine's names.
pub trait Vocabulary: 'static {
    /// Its states.
    type State: Name;
    /// What callbacks supply.
    type Event: Name;
    /// What a cycle answers with.
    type Action: Name;
    /// What is asked for events.
    type Callback: Name;
}

/// The vocabulary that admits any name, as a [`Tag`].
#[derive(Clone, Copy, Debug)]
pub enum Tags {}

impl Vocabulary for Tags {
    type State = Tag;
    type Event = Tag;
    type Action = Tag;
    type Callback = Tag;
}

/// An interned name, as cheap to copy and compare as an integer.
///
/// One name is one tag in the whole process, so a tag holds for every blueprint and across reloads.
/// Making one takes a look-up: make it once, outside the game's loop. Its text is never freed.
#[derive(Clone, Copy)]
pub struct Tag(&'static &'static str);

impl Tag {
    /// The tag of `name`. Letter case counts.
    pub fn new(name: &str) -> Self {
        static TAGS: LazyLock<RwLock<HashMap<&'static str, Tag>>> = LazyLock::new(RwLock::default);
        if let Some(&tag) = TAGS.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return tag;
        }
        let name: &'static str = Box::leak(name.into());
        let mut tags = TAGS.write().unwrap_or_else(PoisonError::into_inner);
        *tags.entry(name).or_insert_with(|| Self(Box::leak(Box::new(name))))
    }

    /// The name.
    #[inline]
    pub fn name(self) -> &'static str {
        self.0
    }
}

impl Name for Tag {
    const ALL: &'static [Self] = &[];

    fn from_name(name: &str) -> Option<Self> {
        Some(Self::new(name))
    }

    #[inline]
    fn name(self) -> &'static str {
        self.0
    }

    #[inline]
    fn key(self) -> usize {
        core::ptr::from_ref(self.0).addr()
    }
}

impl From<&str> for Tag {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl PartialEq for Tag {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.0, other.0)
    }
}

impl Eq for Tag {}

impl PartialEq<&str> for Tag {
    fn eq(&self, name: &&str) -> bool {
        self.name() == *name
    }
}

/// By name, so that the order of a map does not depend on addresses.
impl Hash for Tag {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().hash(hasher);
    }
}

impl Ord for Tag {
    fn cmp(&self, other: &Self) -> core::cmp::Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for Tag {
    fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Debug for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.name(), formatter)
    }
}
