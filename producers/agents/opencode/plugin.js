// Afterword's plugin for OpenCode 1 and 2, managed by afterword setup.
// It passes what happens to Afterword's hook, and the hook's answers to the model.
import { spawn } from "node:child_process"
import { homedir } from "node:os"
import { resolve } from "node:path"

const HOOK = "HOOK_COMMAND"
const PATIENCE_MS = 2500
const TOAST_MS = 15000
const DATA = process.env.XDG_DATA_HOME || resolve(homedir(), ".local", "share")
const DATABASE = resolve(DATA, "opencode", process.env.OPENCODE_DB || "opencode.db")

// Whatever goes wrong, OpenCode waits only so long, and sees no error.
async function safely(work) {
  let timer
  try {
    return await Promise.race([work(), new Promise((done) => (timer = setTimeout(done, PATIENCE_MS)))])
  } catch {
    return undefined
  } finally {
    clearTimeout(timer)
  }
}

async function runHook(payload) {
  if (process.env.AFTERWORD_OWN_SESSION) return {} // Afterword itself has started this session
  const input = JSON.stringify(payload)
  // Detached, so that the last reply is still delivered when OpenCode ends its own processes.
  const options = { stdio: ["pipe", "pipe", "ignore"], detached: true, timeout: 2 * PATIENCE_MS }
  const child = spawn("/bin/sh", ["-c", HOOK], options)
  const printed = []
  await new Promise((done) => {
    child.on("error", done).on("close", done)
    child.stdout.on("data", (chunk) => printed.push(chunk))
    child.stdin.on("error", () => {}).end(input)
  })
  return JSON.parse(Buffer.concat(printed).toString() || "{}")
}

const textOf = (parts) =>
  typeof parts === "string"
    ? parts
    : (parts ?? []).flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")

// Only version 1 gives a plugin a way to `toast`, which shows the person a line.
function connect(folder, parentOf, toast) {
  const roots = new Map() // a subagent has a session of its own, and is captured under its caller's
  const started = new Set()
  const unfinished = new Set()
  const rootOf = async (id) => {
    if (!roots.has(id)) {
      const parent = await parentOf(id)
      roots.set(id, parent ? await rootOf(parent) : id)
    }
    return roots.get(id)
  }
  const tell = async (event, id, fields) => {
    const session = await rootOf(id)
    const place = { session, subagent: session === id ? "" : id, folder, transcript_path: `${DATABASE}/${session}` }
    const answer = await runHook({ event, ...place, toasts: !!toast, ...fields })
    if (answer.notice) void safely(() => toast(answer.notice))
    return answer
  }
  // For what needs no answer. Other folders' sessions reach this plugin too.
  const note = (event, id, fields) => {
    if (!started.has(id)) return
    const sending = safely(() => tell(event, id, fields)).then(() => unfinished.delete(sending))
    unfinished.add(sending)
  }
  return {
    tell,
    note,
    async prompt(id, fields) {
      const opening = started.has(id) ? {} : (started.add(id), await tell("start", id))
      const answer = await tell("prompt", id, fields)
      return [opening.context, answer.context].filter(Boolean).join("\n")
    },
    async guard(id, fields) {
      const answer = await safely(() => tell("before_tool", id, fields))
      if (answer?.deny) throw new Error(answer.deny)
    },
    close: () =>
      safely(async () => {
        await Promise.all(unfinished)
        await Promise.all([...started].filter((id) => roots.get(id) === id).map((id) => tell("end", id)))
      }),
  }
}

async function version1({ client, directory }) {
  const toast = (message) => client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MS } })
  const memory = connect(directory, async (id) => (await client.session.get({ path: { id } })).data?.parentID, toast)
  // A slash command's message holds its template, which nobody typed.
  const commands = new Map()
  const typedIn = (sessionID, parts) => {
    const command = commands.get(sessionID)
    commands.delete(sessionID)
    return command && textOf(parts).includes(textOf(command.parts)) ? command.typed : textOf(parts)
  }
  return {
    "command.execute.before": (input, { parts }) =>
      safely(() => void commands.set(input.sessionID, { typed: `/${input.command} ${input.arguments}`, parts })),
    "chat.message": ({ sessionID }, { message, parts }) =>
      safely(async () => {
        const text = await memory.prompt(sessionID, { id: message.id, text: typedIn(sessionID, parts) })
        const place = { id: `${parts.at(-1).id}m`, sessionID, messageID: message.id }
        if (text) parts.push({ ...place, type: "text", text, synthetic: true })
      }),
    "tool.execute.before": ({ sessionID, callID, tool }, { args }) =>
      memory.guard(sessionID, { id: callID, tool, input: args }),
    "tool.execute.after": ({ sessionID, callID, tool, args }, result) =>
      safely(async () => {
        const ran = { text: textOf(result.output ?? result.content), exit: result.metadata?.exit }
        const { context } = await memory.tell("after_tool", sessionID, { id: callID, tool, input: args, ...ran })
        if (context && result.content) result.content.push({ type: "text", text: context })
        else if (context) result.output += `\n\n${context}`
      }),
    "experimental.text.complete": async ({ sessionID, partID }, { text }) =>
      memory.note("reply", sessionID, { id: partID, text }),
    event: ({ event }) =>
      safely(async () => {
        const { sessionID, part } = event.properties
        if (event.type === "session.idle") memory.note("idle", sessionID)
        if (event.type === "session.compacted") memory.note("compacted", sessionID)
        if (part?.state?.status !== "error") return
        const { input, error } = part.state
        memory.note("tool_error", part.sessionID, { id: part.callID, tool: part.tool, input, text: error })
      }),
    dispose: memory.close,
  }
}

async function version2(ctx) {
  if (!ctx.tool?.hook) return // version 1 calls this too, with less
  const memory = connect(ctx.location.directory, async (sessionID) => (await ctx.session.get({ sessionID })).parentID)
  await ctx.session.hook("prompt", ({ sessionID, messageID, prompt }) =>
    safely(async () => {
      const text = await memory.prompt(sessionID, { id: messageID, text: prompt.text })
      if (text) prompt.text += `\n\n${text}`
    }),
  )
  await ctx.tool.hook("execute.before", ({ sessionID, id, tool, input }) => memory.guard(sessionID, { id, tool, input }))
  await ctx.tool.hook("execute.after", (call) =>
    safely(async () => {
      const { sessionID, id, tool, input, result, error } = call
      if (error) return memory.note("tool_error", sessionID, { id, tool, input, text: error.message })
      const ran = { text: textOf(result.content), exit: result.metadata?.timeout ? null : result.metadata?.exit }
      const { context } = await memory.tell("after_tool", sessionID, { id, tool, input, ...ran })
      if (!context || !result.content) return
      const parts = Array.isArray(result.content) ? result.content : [{ type: "text", text: result.content }]
      call.result = { ...result, content: [...parts, { type: "text", text: context }] }
    }),
  )
  const listening = new AbortController()
  const listen = async () => {
    for await (const { type, id, data } of ctx.event.subscribe({ signal: listening.signal })) {
      if (type === "session.text.ended") memory.note("reply", data.sessionID, { id, text: data.text })
      if (type === "session.execution.succeeded") memory.note("idle", data.sessionID)
      if (type === "session.compaction.ended") memory.note("compacted", data.sessionID)
    }
  }
  listen().catch(() => {})
  return () => (listening.abort(), memory.close())
}

export default { id: "afterword", server: version1, setup: (ctx) => version2(ctx).catch(() => {}) }
