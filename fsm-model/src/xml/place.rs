//! Where something was written.

use alloc::{string::String, sync::Arc, vec::Vec};
use core::{fmt, ops::Range};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A decoded file, whose lines all end in `\n`.
pub(super) struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each block, so that a column on a very long line is found quickly.
    block_starts: OnceLock<Vec<usize>>,
}

/// The bytes in a block of a [`Source`].
const BLOCK: usize = 256;

impl Source {
    pub fn new(path: &Path, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Arc::new(Self { path: path.into(), text, line_starts: OnceLock::new(), block_starts: OnceLock::new() })
    }

    pub fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        let boundary = |offset| self.text.floor_char_boundary(offset) as u32;
        Place { source: Some(self.clone()), start: boundary(span.start), end: boundary(span.end) }
    }

    /// The number of the line that holds `offset`, from 1, and its bytes without the `\n`.
    fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let find = || core::iter::once(0).chain(self.text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let starts = self.line_starts.get_or_init(find);
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1]..starts.get(line).map_or(self.text.len(), |next| next - 1))
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: Range<usize>| bytes.filter(|&at| self.text.is_char_boundary(at)).count();
        let starts = self.block_starts.get_or_init(|| {
            let blocks = (0..=self.text.len()).step_by(BLOCK).map(|start| count(start..start + BLOCK));
            blocks.scan(0, |total, block| Some(core::mem::replace(total, *total + block))).collect()
        });
        starts[offset / BLOCK] + count(offset - offset % BLOCK..offset)
    }
}

/// A stretch of a file. What was built in code has the default place, which is in no file.
///
/// It displays as `path:line:column`.
#[derive(Clone, Default)]
pub struct Place {
    source: Option<Arc<Source>>,
    start: u32,
    end: u32,
}

impl Place {
    /// A whole file or folder.
    pub fn whole(path: &Path) -> Self {
        Source::new(path, "").place(0..0)
    }

    /// The file, spelt as it was given or linked.
    pub fn path(&self) -> Option<&Path> {
        self.source.as_ref().map(|source| source.path.as_path())
    }

    /// The line and the column in characters, both from 1. A whole file has none.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        let (source, start) = (self.text_source()?, self.start as usize);
        let (number, line) = source.line_at(start);
        Some((number, source.characters_before(start) - source.characters_before(line.start) + 1))
    }

    /// The line on which the place starts, and the bytes of that line that it covers.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        let (source, start) = (self.text_source()?, self.start as usize);
        let line = source.line_at(start).1;
        let span = start - line.start..line.end.min(self.end as usize) - line.start;
        Some((&source.text[line], span))
    }

    fn text_source(&self) -> Option<&Source> {
        self.source.as_deref().filter(|source| !source.text.is_empty())
    }

    /// Orders places by file and then by position.
    pub(super) fn key(&self) -> (Option<&Path>, u32) {
        (self.path(), self.start)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path(), self.line_and_column()) {
            (Some(path), Some((line, column))) => write!(f, "{}:{line}:{column}", path.display()),
            (Some(path), None) => write!(f, "{}", path.display()),
            (None, _) => f.write_str("<builder>"),
        }
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
