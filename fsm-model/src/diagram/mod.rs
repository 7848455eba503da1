//! A chart as Mermaid, as Graphviz DOT or as a Markdown table.
//!
//! Each format is a [`Display`] adapter, so nothing here allocates.

mod dot;
mod label;
mod mermaid;
mod shape;
mod table;
mod text;

use core::fmt::{self, Display};

use crate::chart::{Chart, Id, MAX_STATES};

/// A chart and the states to highlight in its picture.
#[derive(Clone, Debug)]
pub struct Diagram<'a, Text = &'static str> {
    chart: Chart<'a, Text>,
    highlighted: [u8; MAX_STATES / 8 + 1],
}

impl<'a, Text: AsRef<str>> Chart<'a, Text> {
    /// The chart's picture, with nothing highlighted yet.
    pub fn diagram(self) -> Diagram<'a, Text> {
        Diagram { chart: self, highlighted: [0; _] }
    }

    /// The chart as a Mermaid state diagram.
    pub fn mermaid(self) -> impl Display {
        self.diagram().mermaid()
    }

    /// The chart in Graphviz's DOT language.
    pub fn dot(self) -> impl Display {
        self.diagram().dot()
    }

    /// The chart as a Markdown table, with a row for each state.
    pub fn table(self) -> impl Display {
        fmt::from_fn(move |out| table::write(self, out))
    }
}

impl<Text: AsRef<str>> Diagram<'_, Text> {
    /// Highlights these states too. An id that the chart lacks has no effect.
    #[must_use]
    pub fn highlight(mut self, states: impl IntoIterator<Item = Id>) -> Self {
        for id in states {
            if let Some(byte) = self.highlighted.get_mut(usize::from(id / 8)) {
                *byte |= 1 << (id % 8);
            }
        }
        self
    }

    /// The picture as a Mermaid state diagram.
    pub fn mermaid(self) -> impl Display {
        fmt::from_fn(move |out| mermaid::write(&self, out))
    }

    /// The picture in Graphviz's DOT language.
    pub fn dot(self) -> impl Display {
        fmt::from_fn(move |out| dot::write(&self, out))
    }

    fn is_highlighted(&self, id: Id) -> bool {
        self.highlighted.get(usize::from(id / 8)).is_some_and(|byte| byte & (1 << (id % 8)) != 0)
    }
}
