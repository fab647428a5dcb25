//! The MCP server: the same engine, for hosts that have no shell.

mod arguments;
mod schema;
mod spelling;
mod tools;

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};
use tokio::sync::{Notify, mpsc};

use super::{
    commands::{
        self,
        session::{self, Caller, Session},
    },
    render::Format,
};
use crate::{
    base::{
        code::Code,
        problem::{fail, has_code},
    },
    engine::{Outcome, notice::Exit},
    front::render::Output,
    model::Channel,
    run::signals,
    store::{Observer, Progress},
};

const INSTRUCTIONS: &str =
    "Call run to resume work, or start for new work. Do the step that you get, then make the call that it ends with.";

/// Told when a signal ended a wait for a command, which must then end the server too.
static INTERRUPTED: Notify = Notify::const_new();

const FORMAT: Format = Format::Text(spelling::spell);

struct Server;

pub fn serve() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let running = Server.serve(rmcp::transport::stdio()).await?;
        tokio::select! {
            ended = running.waiting() => drop(ended?),
            () = INTERRUPTED.notified() => {}
        }
        Ok(())
    });
    // Long enough for a waiting call to notice. A read of stdin may never return.
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let about = Implementation::new("steprail", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(about)
            .with_instructions(INSTRUCTIONS)
    }

    fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        let tools = tools::TOOLS.iter().map(|tool| Tool::new(tool.name, tool.description, schema::of(tool)));
        let listed = ListToolsResult::with_all_items(tools.collect());
        std::future::ready(Ok(listed.with_ttl_ms(3_600_000).with_cache_scope(CacheScope::Public)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::TOOLS.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        let (ticks, mut ticked) = mpsc::unbounded_channel();
        let cancelled = context.ct.clone();
        let work = tokio::task::spawn_blocking(move || {
            let observer = move |progress: Progress| {
                (matches!(progress, Progress::Over) || ticks.send(progress.line()).is_ok()) && !cancelled.is_cancelled()
            };
            let called = call(tool, request.arguments.unwrap_or_default(), Rc::new(observer));
            called.unwrap_or_else(|error| {
                if has_code(&error, Code::Interrupted) && signals::any() {
                    INTERRUPTED.notify_one();
                }
                Output::of(&Outcome::error(error.into()), FORMAT)
            })
        });
        let mut progress = 0.0;
        while let Some(message) = ticked.recv().await {
            progress += 1.0;
            if let Some(token) = context.meta.get_progress_token() {
                context
                    .peer
                    .notify_progress(ProgressNotificationParam::new(token, progress).with_message(message))
                    .await
                    .ok();
            }
        }
        let output = work.await.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        // Text only: with structured content, several hosts hide the text from the model.
        let content = vec![ContentBlock::text(output.stderr + &output.stdout)];
        Ok(if matches!(output.exit, Exit::Error | Exit::Refused) {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        }
        .into())
    }
}

/// A call of a tool.
struct Host {
    observer: Observer,
    remarks: RefCell<String>,
}

impl Caller for Host {
    fn observer(&self) -> Option<Observer> {
        Some(Rc::clone(&self.observer))
    }

    fn channel(&self) -> Channel {
        Channel::Relayed
    }

    fn remark(&self, line: &str) {
        self.remarks.borrow_mut().extend([line, "\n"]);
    }

    fn has_input(&self) -> bool {
        false
    }

    /// A host's file permissions do not cover this server, so it reads no file outside the project.
    fn file(&self, path: &Path) -> Result<PathBuf> {
        let outside =
            || fail(Code::NoFile, format!("{} is no file inside the project", path.display()), "Check the path.");
        session::project()?.contained(std::path::absolute(path)?).map_or_else(outside, Ok)
    }
}

fn call(tool: &tools::Tool, given: JsonObject, observer: Observer) -> Result<Output> {
    let (command, change) = arguments::read(tool, given)?;
    let host = Host { observer, remarks: RefCell::default() };
    let output = commands::dispatch(command, &Session { caller: &host, change, format: FORMAT })?;
    Ok(Output { stderr: host.remarks.take() + &output.stderr, ..output })
}
