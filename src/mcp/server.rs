//! Answers MCP requests, whichever transport brings them.
//!
//! Invariant: the handshake and the list of tools never fail, whatever state the index is in.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::lanes::{Lanes, Limits};
use super::served::{Outcome, Served};
use crate::base::error::ErrorKind;
use crate::tools::{self, Effort, Offer, Session};

#[derive(Clone)]
pub struct Server {
    pub(super) served: Arc<Served>,
    session: Arc<Session>,
    pub(super) lanes: Arc<Lanes>,
}

impl Server {
    pub fn new(served: Served, session: Session, limits: Limits) -> Self {
        Self { served: Arc::new(served), session: Arc::new(session), lanes: Arc::new(Lanes::new(limits)) }
    }

    pub(super) fn for_another_client(&self) -> Self {
        Self { session: Arc::new(self.session.for_another_client()), ..self.clone() }
    }

    /// Runs a tool, and blocks until it ends.
    fn run_tool(&self, name: &str, arguments: &JsonObject) -> Outcome {
        self.served.answer(|index| tools::call(&self.session, index, name, arguments.clone()))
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
            .with_instructions(self.session.listing.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offer = match self.served.index_for_listing().await {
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
        tools::check_name(&request.name, self.session.listing)
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        self.served.catch_up(&context).await;
        let (name, arguments) = (request.name, request.arguments.unwrap_or_default());
        let server = self.clone();
        let call = self.lanes.run(Effort::of_call(&name, &arguments), move || server.run_tool(&name, &arguments));
        // The library cancels the token when the client cancels the request, or closes its HTTP connection.
        let outcome = match context.ct.run_until_cancelled(call).await {
            Some(Ok(outcome)) => outcome,
            Some(Err(error)) if error.kind != ErrorKind::Internal => {
                return Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into());
            }
            Some(Err(panicked)) => return Err(ErrorData::internal_error(panicked.to_string(), None)),
            None => return Err(ErrorData::internal_error("the request was cancelled", None)),
        };
        Ok(CallToolResult::from(outcome).into())
    }
}
