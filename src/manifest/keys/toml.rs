//! TOML. A table is the same whether it is written with a header, with dotted keys or inline.

use std::ops::Range;

use ::toml::Spanned;
use ::toml::de::{DeTable, DeValue};

use super::{Entry, Keys, ValueId, hull};
use crate::base::text::{LineIndex, one_line};

pub(super) fn read(text: &str, keys: &mut Keys) -> Result<(), String> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = LineIndex::new(text).line(error.span().map_or(0, |span| span.start));
        format!("{} on line {line}", one_line(error.message()))
    })?;
    let root = add_table(keys, table.get_ref(), table.span());
    keys.documents.push(root);
    Ok(())
}

fn add_table(keys: &mut Keys, table: &DeTable, span: Range<usize>) -> ValueId {
    let mut entries = Vec::new();
    for (key, value) in table.iter() {
        let id = add(keys, value);
        entries.push(Entry {
            key: key.get_ref().to_string(),
            span: hull(&key.span(), &keys.values[id].span),
            value: id,
        });
    }
    entries.sort_by_key(|entry| entry.span.start);
    keys.add_table(entries, span)
}

fn add(keys: &mut Keys, value: &Spanned<DeValue>) -> ValueId {
    let span = value.span();
    match value.get_ref() {
        DeValue::String(string) => keys.add_string(string, span),
        DeValue::Integer(integer) => {
            let decimal = match i128::from_str_radix(integer.as_str(), integer.radix()) {
                Ok(number) => number.to_string(),
                Err(_) => integer.to_string(),
            };
            keys.add_literal(&decimal, span)
        }
        DeValue::Float(float) => keys.add_literal(float.as_str(), span),
        DeValue::Boolean(truth) => keys.add_literal(&truth.to_string(), span),
        DeValue::Datetime(date) => keys.add_literal(&date.to_string(), span),
        DeValue::Array(array) => {
            let mut items = Vec::new();
            for element in array.iter() {
                let item = add(keys, element);
                items.push(keys.placed(item));
            }
            keys.add_list(items, span)
        }
        DeValue::Table(table) => add_table(keys, table, span),
    }
}
