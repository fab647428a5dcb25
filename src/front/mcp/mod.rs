//! The MCP server: the same engine, for hosts that have no shell.

mod phrasing;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};
use serde_json::Value;
use tokio::sync::{Notify, mpsc};

use crate::{
    base::{
        code::Code,
        problem::{fail, has_code, suggest},
        syntax,
    },
    engine::{Outcome, import, notice::Exit},
    front::render::Output,
    run::process,
    store::{Observer, Workspace},
};

const INSTRUCTIONS: &str =
    "Call run to resume work, or start for new work. Do the step that you get, then make the call that it ends with.";

/// Told when a signal ended a command, which must then end the server too.
static INTERRUPTED: Notify = Notify::const_new();

struct Server {
    folder: PathBuf,
    tools: Vec<Tool>,
}

pub fn serve(folder: PathBuf) -> Result<()> {
    let described: IndexMap<String, JsonObject> = serde_json::from_str(include_str!("tools.json"))?;
    let tool = |(name, mut schema): (String, JsonObject)| {
        let description = schema.shift_remove("description").unwrap_or_default();
        schema.insert("type".to_owned(), "object".into());
        Tool::new(name, description.as_str().unwrap_or_default().to_owned(), schema)
    };
    let server = Server { folder, tools: described.into_iter().map(tool).collect() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let running = server.serve(rmcp::transport::stdio()).await?;
        tokio::select! {
            ended = running.waiting() => drop(ended?),
            () = INTERRUPTED.notified() => {}
        }
        Ok(())
    });
    // Long enough for a running command to notice and end its process group. A read of stdin may never return.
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

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone())
            .with_ttl_ms(3_600_000)
            .with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name).cloned() else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        let (ticks, mut ticked) = mpsc::unbounded_channel();
        let (folder, cancelled) = (self.folder.clone(), context.ct.clone());
        let work = tokio::task::spawn_blocking(move || {
            let observer = move |name: &str, elapsed: Option<u64>| {
                elapsed.is_none_or(|elapsed| ticks.send(format!("{name}: {}s", elapsed / 1000)).is_ok())
                    && !cancelled.is_cancelled()
            };
            let called = call(&folder, &tool, request.arguments.unwrap_or_default(), Box::new(observer));
            called.unwrap_or_else(|error| {
                if has_code(&error, Code::Interrupted) && process::was_interrupted() {
                    INTERRUPTED.notify_one();
                }
                Output::of(&Outcome::error(error.into()), phrasing::FORMAT)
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

fn call(folder: &Path, tool: &Tool, mut arguments: JsonObject, observer: Observer) -> Result<Output> {
    arguments.retain(|_, value| !value.is_null() && *value != "");
    validate(tool, &arguments)?;
    let arguments = serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| syntax::explain(Code::Usage, &error.path().to_string(), &error.inner().to_string()))?;
    let mut workspace = Workspace { observer: Some(observer), ..Workspace::open(folder)? };
    let notice = import::on_first_use(&mut workspace).map(|notice| notice + "\n").unwrap_or_default();
    let output = tools::call(&mut workspace, folder, &tool.name, arguments)?;
    Ok(Output { stderr: notice + &output.stderr, ..output })
}

/// Holds a call to its tool's schema, so that a mistyped argument changes nothing.
fn validate(tool: &Tool, arguments: &JsonObject) -> Result<()> {
    let list = |value: Option<&Value>| -> Vec<String> {
        value.and_then(|list| serde_json::from_value(list.clone()).ok()).unwrap_or_default()
    };
    let properties = tool.input_schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    if let Some(missing) = list(tool.input_schema.get("required")).iter().find(|key| !arguments.contains_key(*key)) {
        return fail(Code::Usage, format!("{} needs `{missing}`", tool.name), "Add it.");
    }
    for (key, value) in arguments {
        let Some(property) = properties.get(key) else {
            return fail(Code::Usage, format!("{} takes no `{key}`", tool.name), suggest(key, properties.keys()));
        };
        let allowed = list(property.get("enum"));
        if !allowed.is_empty() && !allowed.iter().any(|allowed| value == allowed) {
            return fail(
                Code::Usage,
                format!("{value} is no value of `{key}`"),
                suggest(value.as_str().unwrap_or_default(), allowed),
            );
        }
    }
    Ok(())
}
