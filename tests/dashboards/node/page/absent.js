// Only the query editor needs Grafana's assistant, which is not installed.
export const QueryWithAssistantButton = () => null;
