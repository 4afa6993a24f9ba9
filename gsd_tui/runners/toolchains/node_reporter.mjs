// A reporter for `node --test`, which has no option to be quiet or to stop at the first failure.
import { inspect } from "node:util";

export default async function* report(events) {
  let passed = 0;
  for await (const { type, data } of events) {
    const counts = !data.skip && !data.todo && data.details?.type !== "suite";
    if (type === "test:stderr") {
      yield data.message;
    } else if (type === "test:pass" && counts && !/\.[cm]?[jt]s$/.test(data.name)) {
      // Node counts a file that holds no test as a passing test, named after the file.
      passed += 1;
    } else if (type === "test:fail" && !data.todo) {
      const error = inspect(data.details.error.cause ?? data.details.error);
      await new Promise((done) => process.stdout.write(`✖ ${data.name}\n${error}\nℹ pass ${passed}\nℹ fail 1\n`, done));
      process.exit(1);
    }
  }
  yield `ℹ pass ${passed}\nℹ fail 0\n`;
}
