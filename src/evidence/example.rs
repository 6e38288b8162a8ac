//! The evidence of `example:path#Symbol`: only that it exists, with that signature.

use super::extract::{Evidence, Subject, hash};
use super::version::FileVersion;
use crate::base::text::one_line;
use crate::code::{Definition, Token};

impl FileVersion {
    pub fn example_evidence(&self, qualified: &str) -> Option<Evidence> {
        let definitions = self.signed_definitions(qualified);
        let main = Definition::main(&definitions)?;
        let mut code = Vec::new();
        let mut hints = Vec::new();
        for definition in &definitions {
            if self.structure().is_none() {
                code.push(one_line(&definition.signature));
            }
            for token in self.signature_tokens(definition) {
                let texts = if token.is_hint { &mut hints } else { &mut code };
                texts.push(token.text.to_string());
            }
        }
        Some(Evidence {
            hints,
            subject: Subject::Signature(qualified.to_owned()),
            ..Evidence::new(hash(code), main.lines)
        })
    }

    /// The lines of each signature, with its decorators.
    pub fn example_text(&self, qualified: &str) -> String {
        let mut text = String::new();
        for definition in self.signed_definitions(qualified) {
            let start = definition.span.start;
            let tokens = self.signature_tokens(definition);
            let last = tokens.last().map_or(start, |token| token.at);
            text += &self.abridged_text(self.lines_of(&(start..last + 1)));
        }
        text
    }

    /// A function with its overloads, but a type without the blocks that extend it.
    fn signed_definitions(&self, qualified: &str) -> Vec<&Definition> {
        let mut definitions = self.definitions_named(qualified);
        if let Some(main) = Definition::main(&definitions) {
            definitions.retain(|definition| definition.kind == main.kind);
        }
        definitions
    }

    fn signature_tokens(&self, definition: &Definition) -> Vec<&Token> {
        let mut tokens = self.tokens_in(definition.span.start..definition.body_start);
        // An outline gives no body to a value, nor to every type.
        if definition.body_start >= definition.span.end && !definition.kind.is_callable() {
            let name = tokens.iter().position(|it| it.text == definition.name());
            let name = name.unwrap_or(0);
            let after_name = &tokens[name..];
            if let Some(end) = after_name
                .iter()
                .position(|it| it.text == "=" || it.text == "{")
            {
                tokens.truncate(name + end);
            }
        }
        tokens
    }
}
