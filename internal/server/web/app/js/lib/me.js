// Who is signed in. The server decides what they may do; this only keeps the page from offering more.

/** @import { Person, Session } from "./types.js" */

/** @type {Person & {inTeam: boolean}} */
export const me = { id: "", name: "", role: "member", provider: false, inTeam: false };

/** @param {Session} session */
export const setMe = ({ device, team }) => Object.assign(me, device.person, { inTeam: team });

export const isAdmin = () => me.role === "admin";

/** @param {{personId: string}} thing */
export const isMine = ({ personId }) => personId === me.id;

/**
 * Names the owner of something that is not the reader's own.
 * @param {{personId: string, person: string}} thing
 */
export const otherOwner = (thing) => !isMine(thing) && thing.person;
