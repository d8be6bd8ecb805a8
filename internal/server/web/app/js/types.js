// The shapes of the server's replies. Times are Unix milliseconds.

/**
 * @typedef {"pending"|"approved"|"denied"|"deferred"|"answered"|"stopped"|"withdrawn"|"expired"|"unheard"|"told"} Status
 *
 * @typedef {object} Question
 * @property {string} id
 * @property {"confirm"|"select"|"input"|"notice"} type
 * @property {Status} status
 * @property {string} machineId
 * @property {string} machine
 * @property {string} session
 * @property {string} question
 * @property {{text: string, risky?: boolean}[]} parts
 * @property {string} [command]
 * @property {string} [context]
 * @property {string[]} [options]
 * @property {string[]} [labels]
 * @property {string} [placeholder]
 * @property {string} [agent]
 * @property {string} [project]
 * @property {string} [tool]
 * @property {string[]} [stakes]
 * @property {string} [undo]
 * @property {boolean} [cut]
 * @property {{value: string, message?: string, by: string}} [answer]
 * @property {number} createdAt
 * @property {number} expiresAt
 * @property {number} [settledAt]
 *
 * @typedef {{id: string, name: string, createdAt: number, seenAt: number}} Machine
 * @typedef {{id: string, name: string, createdAt: number, seenAt: number, push: boolean}} Device
 * @typedef {{machineId: string, machine: string, session: string, agent: string, seenAt: number}} Run
 * @typedef {{machineId: string, session: string}} Scope
 * @typedef {Scope & {by: string, createdAt: number}} Kill
 * @typedef {{machines: Machine[], runs: Run[], kills: Kill[]}} Agents
 * @typedef {{date: string, counts: Partial<Record<Status, number>>}} Day
 * @typedef {{device: Device, cursor: number, pushKey: string, url: string, phoneReady: boolean}} Session
 * @typedef {{tool: string, mode: string, timeoutSeconds: number, timeoutAction: string, pushFirstSeconds: number}} Rule
 *
 * @typedef {object} Policy
 * @property {Rule[]} policies
 * @property {string} defaultMode
 * @property {number} defaultTimeoutSeconds
 * @property {string} defaultTimeoutAction
 * @property {number} defaultPushFirstSeconds
 * @property {string} [modeOverride]
 * @property {number} revision
 */

export {};
