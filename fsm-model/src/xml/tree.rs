//! From text to a tree of the format's own tags.

use alloc::{borrow::Cow, format, string::String, string::ToString, sync::Arc, vec, vec::Vec};
use core::{error::Error, ops::Range};

use quick_xml::errors::IllFormedError;
use quick_xml::escape::{EscapeError, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, name::QName};

use super::place::{Place, Source};
use super::problem::{Log, quoted};
use super::schema::{Tag, find};
use super::spelling::did_you_mean;
use crate::diagnostic::nearest;

/// An element, or an attribute, which counts as a child.
pub(super) struct Node<'a> {
    pub tag: Tag,
    /// The value if there is one, otherwise the opening tag.
    pub span: Range<usize>,
    pub text: Cow<'a, str>,
    pub children: Vec<Node<'a>>,
    /// It was misspelt or out of place, and `tag` is what it most likely meant.
    is_guess: bool,
}

impl<'a> Node<'a> {
    fn new(tag: Tag, span: Range<usize>) -> Self {
        Self { tag, span, text: Cow::Borrowed(""), children: Vec::new(), is_guess: false }
    }

    pub fn child(&self, tag: Tag) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag)
    }

    /// The items of the list called `list`.
    pub fn items(&self, list: Tag) -> &[Self] {
        self.child(list).map_or(&[], |list| &list.children)
    }

    fn take_strays(&mut self, strays: &mut Vec<Self>) {
        self.children.iter_mut().for_each(|child| child.take_strays(strays));
        strays.extend(self.children.extract_if(.., |child| !self.tag.holds(child.tag)));
    }

    /// Gives `stray` back if no element here should hold it. Of several states or transitions, none is known to.
    fn adopt(&mut self, stray: Self) -> Option<Self> {
        if self.tag.holds(stray.tag) && (self.tag != Tag::File || self.child(Tag::Machine).is_none()) {
            if self.child(stray.tag).is_none() {
                self.children.push(stray);
            }
            return None;
        }
        let mut unique = self.children.iter_mut().filter(|child| !child.tag.may_repeat());
        unique.try_fold(stray, |stray, child| child.adopt(stray))
    }
}

/// Whether `node` can be the only one of its tag among `siblings`. A guess gives way to a name that is spelt right.
fn make_room(siblings: &mut Vec<Node>, node: &Node) -> bool {
    siblings.retain(|sibling| node.is_guess || !sibling.is_guess || sibling.tag != node.tag);
    siblings.iter().all(|sibling| sibling.tag != node.tag)
}

/// Moves each value that was reported as out of place to the element that lacks it, so that it is not missed too.
fn rehome(mut file: Node) -> Node {
    let mut strays = Vec::new();
    file.take_strays(&mut strays);
    for stray in strays {
        file.adopt(stray);
    }
    file
}

/// Whether the text is some other kind of file, whose every line would be an error.
fn is_foreign(text: &str) -> bool {
    let opens_a_tag_of_ours = |rest: &str| rest.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("fsm"));
    text.trim_start().starts_with(|first| first != '<') && !text.split('<').skip(1).any(opens_a_tag_of_ours)
}

/// `None` if the text is not well-formed. Unknown tags are reported and left out, so the tree is shallow.
pub(super) fn parse<'a>(source: &'a Arc<Source>, log: &mut Log) -> Option<Node<'a>> {
    let mut reader = Reader::from_str(&source.text);
    // Names are compared here instead, in any letter case.
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    let mut parser = Parser { source, log, open: Vec::new(), nodes: vec![Node::new(Tag::File, 0..0)] };
    if is_foreign(&source.text) {
        parser.error(
            0..0,
            "this file is not XML; a machine's file has the elements `<FSMtype>`, `<FSMId>` and `<Fsm>`".to_string(),
        );
        return None;
    }
    while !parser.log.is_full() {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let span = start..reader.buffer_position() as usize;
        let result = match event {
            Ok(Event::Eof) if parser.open.is_empty() => return parser.nodes.pop().map(rehome),
            Ok(event) => parser.take(event, span),
            Err(error) => Err(malformed(reader.error_position() as usize, &error)),
        };
        if let Err((span, message)) = result {
            parser.error(span, message);
            break;
        }
    }
    None
}

/// What stops the parse.
type Fatal = (Range<usize>, String);

fn malformed(at: usize, error: &(dyn Error + 'static)) -> Fatal {
    let cause = error.source().unwrap_or(error);
    let is_reference =
        cause.is::<EscapeError>() || matches!(cause.downcast_ref(), Some(IllFormedError::UnclosedReference));
    let fix = if is_reference { "; for a plain `&`, write `&amp;`" } else { "" };
    (at..at + 1, format!("malformed XML: {cause}{fix}"))
}

/// No file of the format nests nearly so deep.
const MAX_DEPTH: usize = 64;

struct Parser<'a, 'log> {
    source: &'a Arc<Source>,
    log: &'log mut Log,
    /// The name of each element that is not closed yet.
    open: Vec<Range<usize>>,
    /// The file, and the open elements as far as they are known.
    nodes: Vec<Node<'a>>,
}

impl<'a> Parser<'a, '_> {
    fn take(&mut self, event: Event<'a>, span: Range<usize>) -> Result<(), Fatal> {
        match event {
            Event::Start(element) => self.start(&element, span)?,
            Event::Empty(element) => {
                self.start(&element, span.clone())?;
                self.end(element.name(), span)?;
            }
            Event::End(element) => self.end(element.name(), span)?,
            Event::Text(text) => self.text(text.into_inner(), span),
            Event::CData(text) => self.text(text.into_inner(), span),
            Event::GeneralRef(_) => {
                let text = unescape(&self.source.text[span.clone()]).map_err(|error| malformed(span.start, &error))?;
                self.text(text, span);
            }
            Event::DocType(_) => return Err((span, "a DTD is not allowed; remove the `<!DOCTYPE …>`".into())),
            Event::Eof => {
                let name = self.open.pop().unwrap_or(span);
                let message = format!("the file ends before {} is closed", element(&self.source.text[name.clone()]));
                return Err((name, message));
            }
            Event::Comment(_) | Event::Decl(_) | Event::PI(_) => {}
        }
        Ok(())
    }

    /// The innermost open element, unless it is being skipped.
    fn current(&mut self) -> Option<&mut Node<'a>> {
        self.nodes.get_mut(self.open.len())
    }

    fn start(&mut self, element: &BytesStart, span: Range<usize>) -> Result<(), Fatal> {
        let name = span.start + 1..span.start + 1 + element.name().as_ref().len();
        if self.open.len() == MAX_DEPTH {
            return Err((name, format!("elements nest more than {MAX_DEPTH} deep")));
        }
        if let Some(node) = self.identify(name.clone()) {
            let children = self.attributes(node.tag, element, span.clone())?;
            self.nodes.push(Node { children, span, ..node });
        }
        self.open.push(name);
        Ok(())
    }

    fn identify(&mut self, span: Range<usize>) -> Option<Node<'a>> {
        let name = &self.source.text[span.clone()];
        let parent = self.current()?.tag;
        let exact = find(parent.children(), name);
        let tag = exact.or_else(|| match Tag::Machine.locate(name) {
            Some((home, tag)) if tag.is_attribute() => {
                let fix = format!("write `<{} {}=\"…\">`", home.name(), tag.name());
                self.error(span.clone(), format!("`{}` is an attribute, not an element; {fix}", tag.name()));
                Some(tag)
            }
            Some((home, _)) => {
                self.error(span.clone(), format!("{} belongs directly inside {}", element(name), element(home.name())));
                None
            }
            None => self.guess(parent.children(), "tag", name, span.clone()),
        })?;
        let node = Node { is_guess: exact.is_none(), ..Node::new(tag, span.clone()) };
        if !tag.may_repeat() && !make_room(&mut self.current()?.children, &node) {
            if !node.is_guess {
                self.error(
                    span,
                    format!("a second {} in one {}; keep one", element(tag.name()), element(parent.name())),
                );
            }
            return None;
        }
        Some(node)
    }

    /// Reports an unknown name, and reads on as if it were the nearest, so that one slip is one error.
    fn guess(&mut self, known: &[Tag], what: &str, name: &str, span: Range<usize>) -> Option<Tag> {
        let names = || known.iter().map(|tag| tag.name());
        self.error(span, format!("unknown {what} {}{}", quoted(name), did_you_mean(name, names())));
        find(known, nearest(name, names())?)
    }

    /// Reports an attribute that `owner` does not take, and gives the tag to read it as.
    fn stray_attribute(&mut self, owner: Tag, name: &str, span: Range<usize>) -> Option<Tag> {
        let is_slip = nearest(name, owner.attributes().iter().map(|tag| tag.name())).is_some();
        let Some((home, tag)) = Tag::Machine.locate(name).filter(|_| !is_slip) else {
            return self.guess(owner.attributes(), "attribute", name, span);
        };
        let (name, home) = (tag.name(), element(home.name()));
        let message = if tag.is_attribute() {
            format!("`{name}` belongs in the opening tag of {home}")
        } else {
            format!("`{name}` is an element, not an attribute; write `<{name}>…</{name}>` inside {home}")
        };
        self.error(span, message);
        tag.children().is_empty().then_some(tag)
    }

    fn attributes(&mut self, tag: Tag, element: &BytesStart, span: Range<usize>) -> Result<Vec<Node<'a>>, Fatal> {
        let mut nodes: Vec<Node> = Vec::new();
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| malformed(span.start, &error))?;
            let name = attribute.key.into_inner();
            // Namespaces and schema hints are an editor's business.
            if name == "xmlns" || name.contains(':') || self.log.is_full() {
                continue;
            }
            let start = span.start + 1 + (name.as_ptr().addr() - element.as_ptr().addr());
            let span = start..start + name.len();
            let exact = find(tag.attributes(), name);
            let Some(tag) = exact.or_else(|| self.stray_attribute(tag, name, span.clone())) else { continue };
            let node = Node { is_guess: exact.is_none(), ..Node::new(tag, span.clone()) };
            if !make_room(&mut nodes, &node) {
                if !node.is_guess {
                    self.error(span, format!("a second `{}` in one tag; keep one", tag.name()));
                }
                continue;
            }
            let value =
                attribute.normalized_value(XmlVersion::Explicit1_0).map_err(|error| malformed(start, &error))?;
            nodes.push(Node { text: value.to_string().into(), ..node });
        }
        Ok(nodes)
    }

    fn end(&mut self, name: QName, span: Range<usize>) -> Result<(), Fatal> {
        let name = name.into_inner();
        let closing = || quoted(&format!("</{name}>"));
        let Some(opening) = self.open.pop() else { return Err((span, format!("{} closes nothing", closing()))) };
        let expected = &self.source.text[opening.clone()];
        if !expected.eq_ignore_ascii_case(name) {
            let line = self.place(opening).line_and_column().map_or(1, |(line, _)| line);
            return Err((span, format!("found {}, but {} of line {line} is still open", closing(), element(expected))));
        }
        if self.nodes.len() > self.open.len() + 1 {
            let node = self.nodes.pop();
            self.nodes[self.open.len()].children.extend(node);
        }
        Ok(())
    }

    fn text(&mut self, text: Cow<'a, str>, span: Range<usize>) {
        let raw = &self.source.text[span.clone()];
        let start = span.end - raw.trim_start().len();
        let span = start..start + raw.trim().len();
        let Some(node) = self.current() else { return };
        if !node.tag.children().is_empty() {
            if !span.is_empty() {
                self.error(
                    span,
                    format!(
                        "stray text {}; remove it, or make it a comment",
                        quoted(raw.trim().lines().next().unwrap_or(""))
                    ),
                );
            }
        } else if !node.text.is_empty() {
            node.text.to_mut().push_str(&text);
            node.span.end = if span.is_empty() { node.span.end } else { span.end };
        } else if !span.is_empty() {
            (node.text, node.span) = (text, span);
        }
    }

    fn place(&self, span: Range<usize>) -> Place {
        self.source.place(span)
    }

    fn error(&mut self, span: Range<usize>, message: String) {
        self.log.error(&self.place(span), message);
    }
}

fn element(name: &str) -> String {
    quoted(&format!("<{name}>"))
}
