//! Tokens in their plain form, which harmless edits leave as it is: locals are numbered, each literal has one
//! spelling, every body has braces, and attributes for linters are gone.

use std::ops::Range;

use smol_str::SmolStr;

use super::{Structure, Token};

pub struct PlainToken {
    pub text: SmolStr,
    /// As that of a [`Token`].
    pub whole: Range<usize>,
}

impl Structure {
    /// The plain form of a definition, or of any code that declares its own locals. Those that it takes from
    /// outside keep their names. `text` is the file's.
    pub fn plain(&self, text: &str, span: Range<usize>) -> Vec<PlainToken> {
        let locals = &self.syntax.variables.locals;
        let first = locals.partition_point(|local| local.declaration.start < span.start);
        self.spell(text, self.within(span), |local| {
            Some(local.checked_sub(first)?.to_string())
        })
    }

    /// The plain form of some tokens of a function. The declarations of the locals that they take from the rest
    /// of it follow, since a local's number alone could come to mean another.
    pub fn plain_fragment(&self, text: &str, tokens: &[&Token]) -> Vec<PlainToken> {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Vec::new();
        };
        let variables = &self.syntax.variables;
        let number = |local: usize| {
            let local = &variables.locals[local];
            Some(format!(
                "{} {} {}",
                local.ordinal, local.among, local.use_count
            ))
        };
        let mut plain = self.spell(text, tokens.iter().copied(), number);

        let end = last.at + last.text.len();
        let uses = variables.uses_in(&(first.at..end));
        let mut used: Vec<usize> = uses.iter().map(|(_, local)| *local).collect();
        used.sort_unstable();
        used.dedup();
        for local in used {
            let declaration = variables.locals[local].declaration.clone();
            if declaration.start < first.at {
                plain.extend(self.spell(text, self.within(declaration), number));
            }
        }
        plain
    }

    fn spell<'a>(
        &self,
        text: &str,
        tokens: impl Iterator<Item = &'a Token>,
        number: impl Fn(usize) -> Option<String>,
    ) -> Vec<PlainToken> {
        let respellings = &self.syntax.respellings;
        let plain_token = self.language.evidence_rules().plain_token;
        let mut plain = Vec::new();
        let mut last_respelling = None;
        let mut tokens = tokens.filter(|token| !token.is_hint).peekable();
        let start = tokens.peek().map_or(0, |token| token.at);
        let mut braces = Braces::after(&self.syntax.bare_bodies, start);
        for token in tokens {
            braces.add_before(Some(token), &mut plain);
            let index = respellings.partition_point(|it| it.span.end <= token.at);
            let respelling = respellings
                .get(index)
                .filter(|it| it.span.start <= token.whole.start && token.whole.end <= it.span.end);
            let spelled = match respelling {
                Some(_) if last_respelling.replace(index) == Some(index) => continue,
                Some(respelling) if respelling.text.is_empty() => continue,
                Some(respelling) => respelling.text.clone(),
                None => {
                    let spelled = self.spell_token(text, token, &number);
                    plain_token(spelled.as_str()).map_or(spelled, SmolStr::from)
                }
            };
            plain.push(PlainToken {
                text: spelled,
                whole: token.whole.clone(),
            });
        }
        braces.add_before(None, &mut plain);
        plain
    }

    fn spell_token(
        &self,
        text: &str,
        token: &Token,
        number: &impl Fn(usize) -> Option<String>,
    ) -> SmolStr {
        // An added bracket has the range of all that it encloses.
        let uses = match token.text.as_str() {
            "(" | ")" | "{" | "}" => &[][..],
            _ => self.syntax.variables.uses_in(&token.whole),
        };
        if uses.is_empty() {
            return token.text.clone();
        }
        // The token is a local, or a string that reads some.
        let mut spelled = String::new();
        let mut position = token.whole.start;
        for (span, local) in uses {
            if let Some(number) = number(*local) {
                spelled += text.get(position..span.start).unwrap_or_default();
                spelled += &format!("\0{number}\0");
                position = span.end;
            }
        }
        spelled += text.get(position..token.whole.end).unwrap_or_default();
        spelled.into()
    }
}

/// Puts braces around the bodies that have none.
struct Braces<'a> {
    /// Those that are yet to start.
    bodies: &'a [Range<usize>],
    open: Vec<&'a Range<usize>>,
}

impl<'a> Braces<'a> {
    fn after(bodies: &'a [Range<usize>], offset: usize) -> Self {
        Self {
            bodies: &bodies[bodies.partition_point(|body| body.start <= offset)..],
            open: Vec::new(),
        }
    }

    /// Adds the braces that stand before `token`, or at the end.
    fn add_before(&mut self, token: Option<&Token>, plain: &mut Vec<PlainToken>) {
        let holds_token = |body: &Range<usize>| {
            token.is_some_and(|it| body.start <= it.whole.start && it.whole.end <= body.end)
        };
        let brace = |text: &str, body: &Range<usize>| PlainToken {
            text: text.into(),
            whole: body.clone(),
        };
        while let Some(body) = self.open.pop_if(|body| !holds_token(body)) {
            plain.push(brace("}", body));
        }
        while let Some((body, later)) = self.bodies.split_first() {
            if holds_token(body) {
                plain.push(brace("{", body));
                self.open.push(body);
            } else if token.is_none_or(|token| token.at < body.end) {
                break;
            }
            self.bodies = later;
        }
    }
}
