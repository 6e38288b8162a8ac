//! JSON, with the comments and trailing commas that files of settings have.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Entry, Keys, ValueId};

pub(super) fn read(text: &str, keys: &mut Keys) -> Result<(), String> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| error.to_string())?;
    if let Some(value) = &parsed.value {
        let root = add(keys, value);
        keys.documents.push(root);
    }
    Ok(())
}

fn add(keys: &mut Keys, value: &Value) -> ValueId {
    let span = value.start()..value.end();
    match value {
        Value::StringLit(string) => keys.add_string(&string.value, span),
        Value::NumberLit(number) => keys.add_literal(number.value, span),
        Value::BooleanLit(truth) => keys.add_literal(&truth.value.to_string(), span),
        Value::NullKeyword(_) => keys.add_literal("null", span),
        Value::Array(array) => {
            let mut items = Vec::new();
            for element in &array.elements {
                let item = add(keys, element);
                items.push(keys.placed(item));
            }
            keys.add_list(items, span)
        }
        Value::Object(object) => {
            let mut entries = Vec::new();
            for property in &object.properties {
                entries.push(Entry {
                    key: property.name.clone().into_string(),
                    span: property.range.start..property.range.end,
                    value: add(keys, &property.value),
                });
            }
            keys.add_table(entries, span)
        }
    }
}
