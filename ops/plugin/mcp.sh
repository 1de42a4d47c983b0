# The plugin's MCP server. It becomes that of the installation that `afterword setup --plugin` connected.

launcher=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/afterword/mcp.sh
[ -f "$launcher" ] && . "$launcher"

# Without one it is a server with no tools. The client does not start a server that has failed for the next
# 15 minutes, which would keep the tools from the first sessions after the installation.
GREETING='{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"afterword","version":"0"}}'
while IFS= read -r request; do
    id=$(printf '%s\n' "$request" | sed -nE 's/.*"id": ?("[^"]*"|[0-9]+).*/\1/p')
    case $request in
        *'"initialize"'*) answer="\"result\":$GREETING" ;;
        *'"ping"'*) answer='"result":{}' ;;
        *) answer='"error":{"code":-32601,"message":"Type /afterword:install first."}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done
