//! Answers MCP requests, whichever transport brings them.
//!
//! Invariant: the handshake and the list of tools never fail, whatever state the index is in.

use std::sync::Arc;
use std::time::Instant;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::served::{Outcome, Served};
use crate::tools::{self, Offer, Session};

const INSTRUCTIONS: &str = "A read-only index of this repository; use it instead of reading files. Stop at the first \
    rung that answers: symbol.search, symbol.getCard, code.getSkeleton, code.getHotPath, code.needWindow. A symbolId \
    is path:Type.name, an unambiguous name, or a file's path. In a card's lists, a name without a path is in the file \
    named before it, or else the card's own; +N counts the entries that a higher maxItems shows. Pass the etag of a \
    lower rung as proof.";

#[derive(Clone)]
pub struct Server {
    served: Arc<Served>,
    session: Arc<Session>,
}

impl Server {
    pub fn new(served: Served, session: Session) -> Self {
        Self { served: Arc::new(served), session: Arc::new(session) }
    }

    pub(super) fn for_another_client(&self) -> Self {
        Self { session: Arc::new(self.session.for_another_client()), ..self.clone() }
    }

    /// Runs a tool, and blocks until it ends.
    fn run_tool(&self, request: CallToolRequestParams) -> Outcome {
        let started = Instant::now();
        let arguments = request.arguments.unwrap_or_default();
        let outcome = self.served.answer(|index| tools::call(&self.session, index, &request.name, arguments.clone()));
        super::allocator::after_call(started.elapsed());
        outcome
    }
}

impl From<Outcome> for CallToolResult {
    fn from(outcome: Outcome) -> Self {
        let is_error = outcome.reply.is_err();
        let text = match outcome.reply {
            Ok(reply) => reply.text(),
            Err(error) => error.to_string(),
        };
        let mut content = vec![ContentBlock::text(text)];
        if let Some(warning) = outcome.warning {
            content.push(ContentBlock::text(warning));
        }
        if is_error { Self::error(content) } else { Self::success(content) }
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
        let offer = match self.served.current_index() {
            Ok(index) => Offer::of(&self.session, &index),
            // The tools that every index has are still listed, and a call of one reports the error.
            Err(_) => Offer::default(),
        };
        let mut listed = Vec::new();
        for tool in self.session.listing.tools(offer) {
            let annotations = ToolAnnotations::new().read_only(tool.is_read_only).open_world(false);
            listed.push(Tool::new(tool.name, tool.description, tool.schema).with_annotations(annotations));
        }
        Ok(ListToolsResult::with_all_items(listed))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The protocol makes an unknown tool an error of the request. Any other fault, such as a bad argument, is the
        // tool's result, which the model sees and can correct.
        tools::check_name(&request.name).map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        self.served.catch_up(&context).await;
        let server = self.clone();
        let outcome = match tokio::task::spawn_blocking(move || server.run_tool(request)).await {
            Ok(outcome) => outcome,
            Err(panicked) => return Err(ErrorData::internal_error(panicked.to_string(), None)),
        };
        Ok(CallToolResult::from(outcome).into())
    }
}
