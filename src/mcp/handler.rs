//! The protocol's methods. Each converts its arguments, calls, and converts the answer.

use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult,
    ListToolsResult, PaginatedRequestParams, Prompt, PromptArgument, PromptMessage, Role,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::progress::CallProgress;
use super::tools::{self, INSTRUCTIONS, TOOLS};
use super::workspaces::{Choice, Chosen, Workspaces};
use crate::base::Progress;
use crate::base::text::clip;
use crate::compile::scaffold::{OPERATIONS, Operation, WRITE_WIKI};
use crate::ops::{Actor, Answer, Call, Caller};
use crate::session;
use crate::snapshot::Workspace;
use crate::team::Team;
use crate::team::tokens::Member;

const MAX_ERROR_CHARS: usize = 12_000;
/// The lists change only with the program.
const LIST_TTL_MS: u64 = 3_600_000;

pub enum Server {
    /// For the user of this machine.
    Local {
        workspaces: Box<Workspaces>,
        write_turn: tokio::sync::Mutex<()>,
    },
    /// For one request over HTTP.
    Shared(Arc<Visitor>),
}

pub struct Visitor {
    pub team: Arc<Team>,
    pub member: Member,
    /// The client, if the request itself does not name it.
    pub agent: Option<String>,
}

/// Where one call goes.
enum Door {
    Local(Arc<Workspace>),
    Shared(Arc<Visitor>),
}

impl Server {
    pub fn local(workspaces: Workspaces) -> Self {
        Self::Local {
            workspaces: Box::new(workspaces),
            write_turn: tokio::sync::Mutex::default(),
        }
    }

    /// Held by the write that is running. It is fair, so writes are applied in the order in which they came.
    fn write_turn(&self, params: &CallToolRequestParams) -> &tokio::sync::Mutex<()> {
        match self {
            Self::Local { write_turn, .. } => write_turn,
            Self::Shared(visitor) if params.arguments.as_ref().is_some_and(brings_file) => {
                &visitor.team.intake_turn
            }
            Self::Shared(visitor) => &visitor.team.write_turn,
        }
    }

    fn agent(&self, context: &RequestContext<RoleServer>) -> Option<String> {
        match self {
            Self::Local { .. } => context.client_info().map(|client| client.name),
            Self::Shared(visitor) => {
                let named = context.meta.client_info().map(|client| client.name);
                named.or_else(|| visitor.agent.clone())
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_tools()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("wikic", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = TOOLS.iter().map(describe_tool);
        Ok(ListToolsResult {
            ttl_ms: Some(LIST_TTL_MS),
            cache_scope: Some(CacheScope::Public),
            ..ListToolsResult::with_all_items(tools.collect())
        })
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let progress = Arc::new(CallProgress::default());
        // Nothing is awaited before this, or a later write could take its turn first.
        let _turn = if takes_turns(&params) {
            Some(
                progress
                    .relay_during(self.write_turn(&params).lock(), &context)
                    .await,
            )
        } else {
            None
        };
        let (door, notice) = match self {
            Self::Shared(visitor) => (Door::Shared(Arc::clone(visitor)), None),
            Self::Local { workspaces, .. } => match workspaces.choose(&params, &context).await {
                Choice::Chosen(Chosen { workspace, notice }) => (Door::Local(workspace), notice),
                Choice::Ask(question) => return Ok(CallToolResponse::InputRequired(question)),
            },
        };
        let agent = self.agent(&context);
        let work = tokio::task::spawn_blocking({
            let progress = Arc::clone(&progress);
            move || run_tool(&door, agent.as_deref(), params, &*progress)
        });
        let outcome = match progress.relay_during(work, &context).await {
            Ok(outcome) => outcome,
            Err(join_error) => Err(join_error.into()),
        };
        let content = |text: String| {
            vec![ContentBlock::text(match notice {
                Some(notice) => format!("{text}\nNote: {notice}"),
                None => text,
            })]
        };
        let result = match outcome {
            Ok(answer) => CallToolResult::success(content(answer.text)),
            Err(error) => {
                CallToolResult::error(content(clip(&format!("{error:#}"), MAX_ERROR_CHARS)))
            }
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = prompts().map(describe_prompt);
        Ok(ListPromptsResult {
            ttl_ms: Some(LIST_TTL_MS),
            cache_scope: Some(CacheScope::Public),
            ..ListPromptsResult::with_all_items(prompts.collect())
        })
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let Operation { purpose, steps, .. } = find_operation(&params.name)?;
        let mut text = format!(
            "{purpose}, with wikic's tools and by the rules of the wiki's SCHEMA.md. {steps}"
        );
        let arguments = params.arguments.unwrap_or_default();
        if let Some(serde_json::Value::String(subject)) = arguments.get("subject") {
            text.push_str(&format!("\n\nSubject: {subject}"));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}

/// `generate` runs for most of a minute, and would hold up every other write.
fn takes_turns(params: &CallToolRequestParams) -> bool {
    let action = params.arguments.as_ref().and_then(|all| all.get("action"));
    params.name == "ingest" && action.is_none_or(|action| action != "generate")
}

/// Whether an `ingest`, or a change in its batch, may have a file to fetch or convert.
fn brings_file(arguments: &serde_json::Map<String, serde_json::Value>) -> bool {
    let may_add = arguments.get("action").is_none_or(|action| action == "add");
    let changes = arguments.get("changes").and_then(|it| it.as_array());
    let mut changes = changes
        .into_iter()
        .flatten()
        .filter_map(|it| it.as_object());
    (may_add && arguments.contains_key("source")) || changes.any(brings_file)
}

fn run_tool(
    door: &Door,
    agent: Option<&str>,
    params: CallToolRequestParams,
    progress: &dyn Progress,
) -> anyhow::Result<Answer> {
    let request = tools::request(&params.name, params.arguments.unwrap_or_default())?;
    let workspace = match door {
        Door::Local(workspace) => workspace,
        Door::Shared(visitor) => {
            return visitor
                .team
                .call(&visitor.member, agent, &request, progress);
        }
    };
    let call = Call {
        caller: Caller::Chat,
        progress,
        model: None,
        actor: Actor {
            agent,
            ..Actor::LOCAL
        },
    };
    session::call(workspace, &request, &call)
}

fn describe_tool(tool: &tools::Tool) -> Tool {
    // Only `ingest` writes, and only it fetches from the web.
    let is_ingest = tool.name == "ingest";
    let annotations = ToolAnnotations::new()
        .read_only(!is_ingest)
        .open_world(is_ingest);
    let mut described =
        Tool::new(tool.name, tool.description, (tool.schema)()).with_annotations(annotations);
    described.meta = serde_json::from_value(serde_json::json!({"anthropic/alwaysLoad": true})).ok();
    described
}

fn describe_prompt(operation: &Operation) -> Prompt {
    let subject = PromptArgument::new("subject")
        .with_description("The document, question or part of the wiki")
        .with_required(false);
    Prompt::new(operation.name, Some(operation.purpose), Some(vec![subject]))
}

fn prompts() -> impl Iterator<Item = &'static Operation> {
    OPERATIONS.iter().chain([&WRITE_WIKI])
}

fn find_operation(name: &str) -> Result<&'static Operation, ErrorData> {
    if let Some(operation) = prompts().find(|operation| operation.name == name) {
        return Ok(operation);
    }
    let names: Vec<_> = prompts().map(|operation| operation.name).collect();
    let message = format!("there is no such prompt: use one of {}", names.join(", "));
    Err(ErrorData::invalid_params(message, None))
}
