use anyhow::Result;
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Judged { pub errors: Vec<String> }
impl Judged { pub fn summary(&self) -> String { String::new() } }
pub fn answers<'a>(_: &crate::snapshot::Workspace, _: impl Iterator<Item=(&'a str, Option<&'a str>)>, _: &crate::ops::Call) -> Result<Judged> { anyhow::bail!("not built yet") }
