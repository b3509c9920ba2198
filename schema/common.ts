// Small schemas that the stored formats share.
import * as z from "zod/mini";

export const count = z.int().check(z.minimum(0));
export const objectId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/, "expected a git object id"));
export const maybeText = z._default(z.nullable(z.string()), null);
export const list = <T extends z.ZodMiniType>(item: T): z.ZodMiniDefault<z.ZodMiniArray<T>> =>
  z._default(z.array(item), []);
