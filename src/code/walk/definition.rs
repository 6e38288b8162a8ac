//! Reads one definition: its name, extent, signature, attributes and bases.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Open, Walk, line_of};
use crate::base::Lines;
use crate::base::text::{clip, one_line};
use crate::code::spec::{Found, Site, children, names, text_of};
use crate::code::{Definition, Kind, Quirk, Visibility};

const SIGNATURE_CHARS: usize = 200;
/// Definitions nested deeper are left out, since each repeats the names around it.
const DEEPEST_DEFINITION: usize = 12;

impl Walk<'_> {
    pub(super) fn attribute(&mut self, node: Node) {
        let header = self
            .open
            .last()
            .filter(|open| open.name_at > node.start_byte())
            .and_then(|open| open.definition);
        let Some(definition) = header.and_then(|index| self.outline.definitions.get_mut(index))
        else {
            let last_end = self.attributes.last().map_or(0, |(span, _)| span.end);
            if !self.is_adjacent(last_end, node.start_byte())
                && !self.is_adjacent(last_end, self.comment.start)
            {
                self.attributes.clear();
            }
            if self.attributes.is_empty() {
                self.attributes_doc = self.doc_before(node.start_byte());
            }
            return self.attributes.push((node.byte_range(), line_of(node)));
        };
        definition
            .attributes
            .push(attribute_name(text_of(node, self.text)));
        definition.is_test |= definition.attributes.iter().any(|name| marks_test(name));
        definition.signature = signature(
            self.text
                .get(node.end_byte()..definition.body_start)
                .unwrap_or_default(),
        );
    }

    pub(super) fn define<'t>(
        &mut self,
        node: Node<'t>,
        kind: Kind,
        ancestors: &[Node<'t>],
    ) -> Option<()> {
        let is_local = self.is_in_function();
        if self.open.len() > DEEPEST_DEFINITION
            || (is_local && self.language.has(Quirk::AssignmentsDefine) && kind == Kind::Constant)
        {
            return None;
        }
        let site = Site {
            node,
            ancestors,
            text: self.text,
            within: self.innermost().map(|it| it.kind),
        };
        let wrappers = ancestors.iter().rev().take_while(|it| {
            self.spec.wrappers.contains(&it.kind()) && it.named_child_count() < 12
        });
        let holds_only_this = |wrapper: &&Node| {
            children(**wrapper)
                .iter()
                .filter(|it| it.kind_id() == node.kind_id())
                .count()
                <= 1
        };
        let outer = wrappers
            .take_while(holds_only_this)
            .last()
            .copied()
            .unwrap_or(node);
        let mut found = self.defaults(&site, outer, kind);
        (self.spec.refine)(&site, &mut found)?;
        let name_node = found.name?;
        let name = text_of(name_node, self.text)
            .trim_start_matches(if self.language.has(Quirk::DollarNames) {
                '$'
            } else {
                ':'
            })
            .trim_matches(['"', '\'', '`'])
            .replace("::", ".");
        if name.is_empty()
            || name.len() > 200
            || name.contains('\n')
            || (is_local && matches!(found.kind, Kind::Constant | Kind::Field))
        {
            return None;
        }
        let parent = self.open.iter().rev().find_map(|open| open.definition);
        let around = self.innermost();
        let is_member = found.owner.is_some()
            || (!is_local
                && around.is_some_and(|it| it.kind.is_type() || it.kind == Kind::Extension));
        let parts = around
            .map(|it| it.qualified.as_str())
            .into_iter()
            .chain(found.owner.as_deref())
            .chain([name.as_str()]);
        let qualified = parts.collect::<Vec<_>>().join(".");
        let mut is_test =
            around.is_some_and(|it| it.is_test) || (found.kind == Kind::Module && name == "tests");

        let waiting = std::mem::take(&mut self.attributes);
        let reaches = |(span, _): &(Range<usize>, u32)| {
            span.end > outer.start_byte()
                || self.is_adjacent(span.end, outer.start_byte())
                || self.is_adjacent(span.end, self.comment.start)
        };
        let waiting = if waiting.last().is_some_and(reaches) {
            waiting
        } else {
            Vec::new()
        };
        let attributes: Vec<SmolStr> = waiting
            .iter()
            .map(|(span, _)| attribute_name(&self.text[span.clone()]))
            .collect();
        is_test |= attributes.iter().any(|name| marks_test(name));
        let own_start = (outer.start_byte(), line_of(outer));
        let (start, first_line) = waiting
            .first()
            .map_or(own_start, |(span, line)| own_start.min((span.start, *line)));
        let end = outer.start_byte() + text_of(outer, self.text).trim_end().len();
        let last_line = outer.end_position().row as u32 + 1
            - self.text[end..outer.end_byte()].matches('\n').count() as u32;
        let body_start = found.body.map_or(end, |body| body.start_byte());
        let header_start = waiting
            .last()
            .map_or(0, |(span, _)| span.end)
            .max(outer.start_byte())
            .min(name_node.start_byte());
        if name.eq_ignore_ascii_case("main")
            && found.kind.is_callable()
            && found.body.is_some()
            && !self.language.has(Quirk::MainIsOrdinary)
        {
            self.outline.entry_line.get_or_insert(line_of(name_node));
        }
        let above = self
            .attributes_doc
            .take()
            .filter(|_| !waiting.is_empty())
            .or_else(|| self.doc_before(outer.start_byte()));
        let (comment, doc_line) = above.filter(|_| found.doc.is_none()).unzip();
        let is_variable =
            found.kind == Kind::Constant && parent.is_none() && found.other_names.is_empty();
        let definition = Definition {
            name_start: qualified.rfind('.').map_or(0, |dot| dot as u16 + 1),
            qualified: qualified.into(),
            kind: if found.kind == Kind::Function && is_member {
                Kind::Method
            } else {
                found.kind
            },
            visibility: if is_local {
                Visibility::Private
            } else {
                found.visibility
            },
            parent: parent.map(|index| index as u32),
            lines: Lines::new(first_line, last_line),
            span: start..end,
            body_start,
            line: line_of(name_node),
            signature: signature(self.text.get(header_start..body_start).unwrap_or_default()),
            doc: found.doc.or(comment),
            doc_line,
            bases: found.bases.into_iter().map(Into::into).collect(),
            instance_of: is_variable.then(|| instance_of(&site)).flatten(),
            attributes,
            is_test,
            is_dynamic_property: found.is_dynamic_property,
            is_declaration: found.body.is_none()
                && matches!(found.kind, Kind::Function | Kind::Method),
        };
        for other in found.other_names {
            let qualified = format!(
                "{}{}",
                &definition.qualified[..usize::from(definition.name_start)],
                text_of(other, self.text)
            );
            self.outline.definitions.push(Definition {
                qualified: qualified.into(),
                ..definition.clone()
            });
        }
        let index = Some(self.outline.definitions.len());
        self.open.push(Open {
            depth: ancestors.len(),
            definition: index,
            name_at: name_node.start_byte(),
            variables: self.uses.enter(),
        });
        self.outline.definitions.push(definition);
        Some(())
    }

    fn defaults<'t>(&self, site: &Site<'_, 't>, outer: Node, kind: Kind) -> Found<'t> {
        let name = site.field("name");
        let header_end = name
            .map_or(site.node.end_byte(), |it| it.start_byte())
            .min(outer.start_byte() + 1_000);
        let header = self
            .text
            .get(outer.start_byte()..header_end)
            .unwrap_or_default();
        let visibility = names(header).find_map(|word| match word {
            "public" | "open" => Some(Visibility::Public),
            "protected" | "internal" => Some(Visibility::Internal),
            "private" | "fileprivate" => Some(Visibility::Private),
            _ => None,
        });
        let is_in_interface = site.within == Some(Kind::Interface);
        let visibility = visibility.unwrap_or(if is_in_interface {
            Visibility::Public
        } else {
            self.spec.visibility
        });
        let lists = if kind.is_type() {
            children(site.node)
        } else {
            Vec::new()
        };
        let lists = lists
            .into_iter()
            .filter(|child| self.spec.bases.contains(&child.kind()));
        let bases = lists
            .flat_map(|list| base_names(site.text_of(list)))
            .collect();
        Found {
            kind,
            name,
            other_names: Vec::new(),
            owner: None,
            is_dynamic_property: false,
            body: site.field("body"),
            visibility,
            bases,
            doc: None,
        }
    }
}

fn signature(header: &str) -> String {
    let code = header[..header.floor_char_boundary(SIGNATURE_CHARS * 6)].lines();
    let code = code.filter(|line| {
        !["//", "# "]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    });
    let line = one_line(&code.collect::<Vec<_>>().join(" "))
        .replace("( ", "(")
        .replace(", )", ")")
        .replace(" )", ")");
    clip(
        line.trim_end_matches([':', '{', ';', ',', ' '])
            .trim_end_matches(" =>"),
        SIGNATURE_CHARS,
    )
}

/// The type of a variable, if it is declared with a plain name, or if all its value is one constructor's call.
fn instance_of(site: &Site) -> Option<SmolStr> {
    let dotted = |written: &str| {
        let plain = written
            .trim_start_matches([':', ' ', '*', '&'])
            .trim_end()
            .replace("::", ".");
        (plain.len() < 100 && plain.split('.').eq(names(&plain)))
            .then(|| plain.trim_end_matches(".new").into())
    };
    let constructed = || {
        let value = site.field("value").or(site.field("right"))?;
        let written = site.text_of(value);
        let bracket = written
            .bytes()
            .take(100)
            .position(|byte| matches!(byte, b'(' | b'{'))?;
        let at = value.start_byte() + bracket;
        let arguments = value.descendant_for_byte_range(at, at + 1)?;
        let is_whole = std::iter::successors(Some(value), |it| it.child_with_descendant(arguments))
            .take_while(|it| *it != arguments)
            .last()
            .is_some_and(|list| list.end_byte() == value.end_byte());
        dotted(
            written[..bracket]
                .trim_start_matches("new ")
                .split('<')
                .next()?,
        )
        .filter(|_| is_whole)
    };
    site.field("type")
        .map_or_else(constructed, |declared| dotted(site.text_of(declared)))
}

/// A variable that a later statement sets again may hold an instance of any type.
pub(super) fn forget_reassigned(definitions: &mut [Definition], text: &str) {
    if definitions.iter().all(|it| it.instance_of.is_none()) {
        return;
    }
    let settings = text
        .lines()
        .filter_map(|line| line.split_once(" = "))
        .filter(|(before, _)| !before.contains("# ") && !before.contains("//"));
    let targets = settings.filter_map(|(before, _)| {
        before.rsplit_once([' ', '\t']).filter(|(start, _)| {
            start.trim().is_empty() || start.ends_with(['{', ';', ')', ':', '>'])
        })
    });
    let reassigned: FxHashSet<&str> = targets.map(|(_, name)| name).collect();
    definitions
        .iter_mut()
        .filter(|it| reassigned.contains(it.name()))
        .for_each(|it| it.instance_of = None);
}

fn attribute_name(written: &str) -> SmolStr {
    let bare = written.trim_start_matches(['@', '#', '[']);
    let is_test_only = bare.starts_with("cfg(test)") || bare.starts_with("cfg(all(test");
    if is_test_only {
        "test".into()
    } else {
        clip(
            bare.split(['(', ']', ' ', '\n']).next().unwrap_or_default(),
            60,
        )
        .into()
    }
}

fn marks_test(attribute: &str) -> bool {
    matches!(attribute, "test" | "Test" | "Fact" | "Theory") || attribute.ends_with("::test")
}

/// The bare names in a list of bases, without their type arguments.
fn base_names(list: &str) -> Vec<String> {
    let list = list
        .strip_prefix('(')
        .unwrap_or(list)
        .trim_start_matches(['<', ':']);
    let mut depth = 0_i32;
    let outermost = list.chars().take(1_000).filter(|c| {
        depth += i32::from("<[(".contains(*c)) - i32::from(">])".contains(*c));
        depth == 0
    });
    let plain = outermost
        .collect::<String>()
        .replace("implements ", ",")
        .replace('+', ",");
    plain
        .split(',')
        .filter(|base| !base.contains('='))
        .filter_map(|base| names(base).next_back())
        .map(str::to_owned)
        .collect()
}
