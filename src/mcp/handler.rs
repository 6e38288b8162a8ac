//! Converts, calls, and converts back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, Prompt, PromptArgument,
    PromptMessage, Role, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::tools::{self, INSTRUCTIONS, TOOLS};
use crate::base::Progress;
use crate::compile::scaffold::OPERATIONS;
use crate::ops::{Call, Caller};
use crate::session;
use crate::snapshot::Workspace;

const PROGRESS_EVERY: Duration = Duration::from_millis(250);
/// The lists change only with the program.
const LIST_TTL_MS: u64 = 3_600_000;

pub struct Server {
    pub workspace: Arc<Workspace>,
}

#[derive(Default)]
struct Watched {
    latest: Mutex<Option<String>>,
    is_cancelled: AtomicBool,
}

impl Progress for Watched {
    fn report(&self, activity: &str, done: usize, total: usize) {
        if let Ok(mut latest) = self.latest.try_lock() {
            *latest = Some(format!("{activity}: {done} of {total}"));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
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
        let tools = TOOLS.iter().map(|it| {
            let mut tool = Tool::new(it.name, it.description, (it.schema)())
                .with_annotations(ToolAnnotations::new().read_only(it.name != "ingest"));
            tool.meta =
                serde_json::from_value(serde_json::json!({"anthropic/alwaysLoad": true})).ok();
            tool
        });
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
        let (workspace, watched) = (self.workspace.clone(), Arc::new(Watched::default()));
        let progress = watched.clone();
        let mut work = tokio::task::spawn_blocking(move || {
            let request = tools::request(&params.name, params.arguments.unwrap_or_default())?;
            session::call(
                &workspace,
                &request,
                &Call {
                    caller: Caller::Chat,
                    progress: &*progress,
                    model: None,
                },
            )
        });
        let mut ticks = 0.0;
        let outcome = loop {
            tokio::select! {
                outcome = &mut work => break outcome.unwrap_or_else(|error| Err(error.into())),
                () = context.ct.cancelled(), if !watched.is_cancelled() => {
                    watched.is_cancelled.store(true, Ordering::Relaxed);
                }
                () = tokio::time::sleep(PROGRESS_EVERY) => {
                    let Some(token) = context.meta.get_progress_token() else { continue };
                    let message = watched.latest.lock().ok().and_then(|it| it.clone());
                    ticks += 1.0;
                    let progress = ProgressNotificationParam::new(token, ticks)
                        .with_message(message.unwrap_or_else(|| "compiling".into()));
                    let _ = context.peer.notify_progress(progress).await;
                }
            }
        };
        Ok(match outcome {
            Ok(answer) => CallToolResult::success(vec![ContentBlock::text(answer.text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(crate::base::text::clip(
                &format!("{error:#}"),
                12_000,
            ))]),
        }
        .into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let subject = || {
            PromptArgument::new("subject")
                .with_description("The document, question or part of the wiki")
                .with_required(false)
        };
        let prompts = OPERATIONS.iter().map(|operation| {
            Prompt::new(
                operation.name,
                Some(operation.purpose),
                Some(vec![subject()]),
            )
        });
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
        let unknown = || {
            ErrorData::invalid_params(
                format!(
                    "there is no such prompt: use one of {}",
                    OPERATIONS
                        .iter()
                        .map(|operation| operation.name)
                        .collect::<Vec<_>>()
                        .join(", ")
                ),
                None,
            )
        };
        let crate::compile::scaffold::Operation { purpose, steps, .. } = OPERATIONS
            .iter()
            .find(|operation| operation.name == params.name)
            .ok_or_else(unknown)?;
        let subject = params
            .arguments
            .as_ref()
            .and_then(|it| it.get("subject")?.as_str())
            .map(|it| format!("\n\nSubject: {it}"))
            .unwrap_or_default();
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(
            Role::User,
            format!("{purpose}, with wikic's tools and by the rules of the wiki's SCHEMA.md. {steps}{subject}"),
        )])
        .into())
    }
}
