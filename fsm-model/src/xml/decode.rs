//! From a file's bytes to its text.

use alloc::{format, sync::Arc};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::{Reader, encoding::detect_encoding, events::Event};

use super::{place::Source, problem::Log};

/// Decodes by the byte order mark, or else by the XML declaration.
pub(super) fn decode(path: &Path, bytes: &[u8], log: &mut Log) -> Option<Arc<Source>> {
    let (text, encoding, is_damaged) = declared_encoding(bytes).decode(bytes);
    let source = Source::new(path, &text);
    if is_damaged {
        let at = source.text.find('\u{fffd}').unwrap_or(0);
        let message = format!(
            "this is not valid {}; save the file as UTF-8, or name its real encoding in the first line, \
             as in `<?xml version=\"1.0\" encoding=\"windows-1252\"?>`",
            encoding.name()
        );
        log.error(&source.place(at..at + '\u{fffd}'.len_utf8()), message);
    }
    (!is_damaged).then_some(source)
}

fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        // A declaration that reads as ASCII is not UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) => declaration.encoder().map_or(UTF_8, Encoding::output_encoding),
        _ => detect_encoding(bytes).map_or(UTF_8, |detected| detected.encoding()),
    }
}
