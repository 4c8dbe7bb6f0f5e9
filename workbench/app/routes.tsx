import type { VNode } from "preact";
import { Route, Router } from "preact-iso/router";
import { AgentPage } from "./agents/agent-page.tsx";
import { AgentsPage } from "./agents/agents-page.tsx";
import { RevisionPage } from "./agents/revision-page.tsx";
import { EditPage } from "./editor/edit-page.tsx";
import { ToolPage } from "./editor/tool-page.tsx";
import { GraphPage } from "./graph/graph-page.tsx";
import { ComparePage } from "./tools/compare-page.tsx";
import { ToolsPage } from "./tools/tools-page.tsx";
import { ToolsetPage } from "./toolset/toolset-page.tsx";
import { Heading } from "./ui/parts.tsx";
import { UsagePage } from "./usage/usage-page.tsx";

const NotFound = (): VNode => <Heading title="Not found" lead="There is no such page." />;

export const Routes = (): VNode => (
  <Router>
    <Route path="/agents" component={AgentsPage} />
    <Route path="/agents/:agent" component={AgentPage} />
    <Route path="/agents/:agent/:number" component={RevisionPage} />
    <Route path="/toolset" component={ToolsetPage} />
    <Route path="/usage" component={UsagePage} />
    <Route path="/graph" component={GraphPage} />
    <Route path="/tools" component={ToolsPage} />
    <Route path="/tools/:tool" component={ToolPage} />
    <Route path="/tools/:tool/compare" component={ComparePage} />
    <Route path="/tools/:tool/edit" component={EditPage} />
    <Route default component={NotFound} />
  </Router>
);
