//! Serves the tools over the Model Context Protocol.

use std::sync::{Arc, Mutex};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::error::{Error, Result};
use crate::index::Index;
use crate::tools;

const INSTRUCTIONS: &str = "A read-only index of this repository. Find a symbol with sdl_symbol_search, then read its \
    card with sdl_symbol_getCard instead of its file. An id is path:Type.name. In a card's lists, a name without a \
    path is in the file named before it, or else the card's own; +N counts the entries that a higher maxItems shows.";

#[derive(Clone)]
struct Server {
    index: Arc<Mutex<Arc<Index>>>,
    follows_latest: bool,
}

/// Runs until the client closes standard input. With `follows_latest`, each call is answered
/// from the store's latest build.
pub fn serve_stdio(index: Index, follows_latest: bool) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the MCP session failed: {cause}"))
            .hint("`sdl serve` is for an MCP client to start; from a shell, use `sdl call`")
    };
    let server = Server { index: Arc::new(Mutex::new(Arc::new(index))), follows_latest };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|e| failed(&e))?;
    let result = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    });
    // A read of standard input that is still waiting would hold up an orderly shutdown.
    runtime.shutdown_background();
    result
}

impl Server {
    fn current(&self) -> Result<Arc<Index>> {
        let mut index = self.index.lock().expect("no holder panics");
        if self.follows_latest
            && let Some(latest) = index.store.latest()?.filter(|latest| *latest != index.at)
        {
            *index = Arc::new(Index::open(&index.store, latest)?);
        }
        Ok(index.clone())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sdl", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = |tool: &tools::Tool| {
            Tool::new(tool.name(), tool.description, (tool.schema)())
                .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
        };
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The protocol makes an unknown tool the request's fault, and a bad argument the tool's
        // result, which the model sees and can correct.
        let tool = tools::named(&request.name).map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let server = self.clone();
        let call = move || tool.call(&*server.current()?, request.arguments.unwrap_or_default());
        let reply =
            tokio::task::spawn_blocking(call).await.map_err(|e| ErrorData::internal_error(e.to_string(), None))?;
        Ok(match reply {
            Ok(reply) => CallToolResult::success(vec![ContentBlock::text(reply.text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }
        .into())
    }
}
