//! Who makes a call, and what they may have wikic do for them.

use anyhow::{Result, ensure};

#[derive(Clone, Copy)]
pub struct Actor<'a> {
    /// Whose token it is. `None` is the user of this machine, whom git's settings name.
    pub person: Option<&'a str>,
    /// The client, or the model that `generate` runs.
    pub agent: Option<&'a str>,
    /// Their change is saved as a draft.
    pub needs_approval: bool,
    pub withheld: &'a [Resource],
    /// Waits for their turn to write. It is called once what they bring is fetched and converted.
    pub take_turn: Option<&'a (dyn Fn() -> Result<()> + Sync)>,
}

/// What a server has, and a remote caller may use only if its operator says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Files,
    Urls,
    Model,
}

impl Actor<'_> {
    pub const LOCAL: Actor<'static> = Actor {
        person: None,
        agent: None,
        needs_approval: false,
        withheld: &[],
        take_turn: None,
    };

    pub fn may_use(&self, resource: Resource) -> bool {
        !self.withheld.contains(&resource)
    }

    pub fn ensure_may_use(&self, resource: Resource) -> Result<()> {
        const SEND_IT: &str =
            "Send the text as `content` with a `title`, or upload the file at /documents";
        let (what, remedy) = match resource {
            Resource::Files => ("read its own disk", SEND_IT),
            Resource::Urls => ("fetch from its network", SEND_IT),
            Resource::Model => (
                "spend its model key",
                "Take a `task`, and write it yourself",
            ),
        };
        ensure!(
            self.may_use(resource),
            "this shared server does not {what} for a caller, unless it is started with --allow {}. {remedy}",
            resource.name()
        );
        Ok(())
    }
}

impl Resource {
    pub const ALL: [Self; 3] = [Self::Files, Self::Urls, Self::Model];

    pub fn name(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Urls => "urls",
            Self::Model => "model",
        }
    }
}
