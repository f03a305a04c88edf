// What calling something takes and gives, over all its overloads: parameters, option keys, promises.
const docs = require("./docs.cjs");
const { OPTIONS_NAME } = require("./shapes.cjs");

const MOST_KEYS = 250;
const FEWEST_METHODS_OF_AN_INSTANCE = 4;

function callReader({ ts, checker, isStandard }, { shapeOf, isIncomplete, standing }) {
  const { TypeFlags: T, SymbolFlags: S } = ts;
  const isOptional = (symbol) => Boolean(symbol.flags & S.Optional);
  const isForbidden = ({ declarations }) =>
    declarations?.length && declarations.every((node) => node.type?.kind === ts.SyntaxKind.NeverKeyword);
  const isCallable = (type) =>
    type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0;
  const keysByType = new Map();

  /** Something that is made elsewhere and handed over, and not written as a literal. */
  function isInstance(type) {
    if (type.symbol?.flags & S.Class || checker.isTupleType(type) || isCallable(type)) return true;
    if (!(type.symbol?.flags & S.Interface)) return false;
    // Some types of the standard library are options, such as `Intl.DateTimeFormatOptions`.
    return (
      Boolean(type.symbol.flags & S.Variable) ||
      (isStandard(type.symbol) && !checker.getPropertiesOfType(type).some(isOptional))
    );
  }

  /** A guess, which may come out differently in the next release, and so leaves the keys open. */
  function looksLikeInstance(type) {
    const required = checker.getPropertiesOfType(type).filter((property) => !isOptional(property));
    const methods = required.filter((property) => property.flags & S.Method);
    return methods.length >= FEWEST_METHODS_OF_AN_INSTANCE || required.some(({ name }) => /^[_~]/.test(name));
  }

  /** Data that is mostly required, under names that do not suggest options, is passed on as it came. */
  function looksLikeRecord(type) {
    const name = (type.aliasSymbol ?? type.symbol)?.name ?? "__type";
    const properties = checker.getPropertiesOfType(type);
    return (
      !name.startsWith("__") &&
      !OPTIONS_NAME.test(name) &&
      properties.filter(isOptional).length * 2 < properties.length
    );
  }

  /** `unlisted` are the keys that it takes, but that are private, a third party's or an instance's. */
  function keysOf(type, namedAsOptions) {
    const id = `${type.id} ${namedAsOptions}`;
    if (!keysByType.has(id)) {
      const { branches, open } = shapeOf(type);
      const found = { keys: new Map(), unlisted: new Set(), open, withholds: false };
      for (const parts of branches) {
        const known = parts.some(isInstance);
        const instance =
          known || parts.some(looksLikeInstance) || (!namedAsOptions && parts.every(looksLikeRecord));
        const properties = parts.flatMap((part) =>
          isStandard(part.symbol) && instance ? [] : checker.getPropertiesOfType(part),
        );
        if (!known) found.open ||= instance || !properties.length || parts.some(isIncomplete);
        for (const property of properties.filter((each) => !isForbidden(each))) {
          const access = instance ? "private" : standing(property);
          found.withholds ||= access === "foreign" || access === "internal";
          if (access !== "public") found.unlisted.add(property.name);
          else found.keys.set(property.name, [...(found.keys.get(property.name) ?? []), property]);
        }
      }
      found.requires = (name) =>
        branches.length === 1 && Boolean(found.keys.get(name)?.some((key) => !isOptional(key)));
      keysByType.set(id, found);
    }
    return keysByType.get(id);
  }

  /** A rest parameter that is a tuple counts as its elements. */
  function positionsOf(signature) {
    return checker.getExpandedParameters(signature).flatMap((parameters) =>
      parameters.map((parameter, index) => {
        const node = parameter.valueDeclaration;
        const declared = checker.getTypeOfSymbol(parameter);
        const rest = Boolean(
          node?.dotDotDotToken || ts.getCheckFlags(parameter) & ts.CheckFlags.RestParameter,
        );
        const spread = rest && (checker.getBaseConstraintOfType(declared) ?? declared);
        const type = rest ? (spread.getNumberIndexType() ?? checker.getAnyType()) : declared;
        const optional = node
          ? node.questionToken || node.initializer
          : ts.getCheckFlags(parameter) & ts.CheckFlags.OptionalParameter;
        const name = /^__\d+$/.test(parameter.name) ? "options" : parameter.name;
        const voidable = (type.types ?? [type]).some((part) => part.flags & T.Void);
        return {
          index,
          name: rest ? `...${name}` : name,
          type,
          required: !rest && !optional && !voidable,
          ...keysOf(type, OPTIONS_NAME.test(name)),
        };
      }),
    );
  }

  /** An argument that takes anything says nothing about the options that come after it. */
  function mayHoldOptions(positions) {
    const lastKeyed = Math.max(-1, ...positions.filter(({ keys }) => keys.size).map(({ index }) => index));
    return positions.filter(({ index, keys, name }) => index >= lastKeyed || keys.size || OPTIONS_NAME.test(name));
  }

  const takesAnyKey = (positions) => mayHoldOptions(positions).some(({ open }) => open);

  /** Where overloads disagree on a position, its name is `key|options`: their order is no change. */
  function parametersOf(signatures) {
    const overloads = signatures.map(positionsOf);
    const positions = overloads.flat();
    const everywhere = (index, test) =>
      overloads.every(
        (overload) =>
          overload.some((each) => each.index === index) &&
          overload.every((each) => each.index !== index || test(each)),
      );
    const [placed, keyed] = [[], new Map()];
    const namesAt = (index) =>
      [...new Set(positions.filter((each) => each.index === index).map(({ name }) => name))].sort();
    for (const { index, keys } of positions) {
      placed[index] ??= {
        name: namesAt(index).join("|"),
        passed: "position",
        required: everywhere(index, (each) => each.required) || undefined,
      };
      for (const [key, properties] of keys) {
        const id = `${index} ${key}`;
        if (!keyed.has(id)) keyed.set(id, { name: key, index, declarations: [] });
        keyed.get(id).declarations.push(...properties.flatMap((property) => property.declarations ?? []));
      }
    }
    const keys = [...keyed.keys()]
      .sort()
      .slice(0, MOST_KEYS)
      .map((id) => {
        const { name, index, declarations } = keyed.get(id);
        const required = everywhere(index, (each) => each.required && each.requires(name)) || undefined;
        return {
          name,
          passed: "keyword",
          required,
          of: index || undefined,
          deprecated: docs.deprecation(declarations),
        };
      });
    const open =
      keyed.size > MOST_KEYS || takesAnyKey(positions) || positions.some(({ withholds }) => withholds);
    return { parameters: [...placed, ...keys], any_keyword: open || undefined };
  }

  /** True, false, or null where the declarations cannot tell. */
  function takesKey(signatures, key) {
    const positions = signatures.flatMap(positionsOf);
    if (positions.some(({ keys }) => keys.has(key))) return true;
    return !signatures.length || takesAnyKey(positions) || hasUnlistedKey(signatures, key) ? null : false;
  }

  function hasUnlistedKey(signatures, key) {
    const positions = signatures.flatMap(positionsOf);
    const counted = [...mayHoldOptions(positions), ...positions.filter(({ withholds }) => withholds)];
    return counted.some(({ unlisted }) => unlisted.has(key));
  }

  /** Undefined where it depends, or is not known. */
  function isPromise(type) {
    if (type.flags & T.Union) return agreed(type.types.map(isPromise));
    if (
      type.flags & (T.Any | T.Unknown | T.Never | T.NonPrimitive) ||
      (type.flags & T.InstantiableNonPrimitive && !type.isThisType)
    )
      return undefined;
    if (type.flags & T.Primitive) return false;
    const apparent = checker.getApparentType(type);
    if (checker.getPropertyOfType(apparent, "then"))
      return checker.getPromisedTypeOfPromise(apparent) && !isOfUseUnawaited(apparent) ? true : undefined;
    return type.flags & T.Intersection && type.types.some((part) => part.flags & T.Instantiable)
      ? undefined
      : false;
  }

  /** A server or a builder that may also be awaited, such as `App & PromiseLike<App>`. */
  function isOfUseUnawaited(type) {
    const isOwn = (part) =>
      !checker.getPropertyOfType(part, "catch") &&
      checker.getPropertiesOfType(part).some(({ name }) => name !== "then" && /^[a-z]/.test(name));
    return (type.types ?? [type]).some(isOwn);
  }

  const agreed = (answers) => (answers.every((answer) => answer === answers[0]) ? answers[0] : undefined);

  /** A union of functions has the signatures of all of them. */
  function signaturesOf(type) {
    const parts = (type.flags & T.Union ? type.types : [type]).filter(
      (part) => !(part.flags & (T.Undefined | T.Null)),
    );
    const callable = parts.every(isCallable);
    const all = (kind) => (callable ? parts.flatMap((part) => checker.getSignaturesOfType(part, kind)) : []);
    return { calls: all(ts.SignatureKind.Call), constructs: all(ts.SignatureKind.Construct) };
  }

  /** `returns` are the awaited types. A class whose base is unknown may inherit any constructor. */
  function describeCall(type) {
    const { calls, constructs } = signaturesOf(type);
    const signatures = [...constructs, ...calls];
    if (!signatures.length) return undefined;
    const guessed = constructs.some(
      (signature) => !signature.declaration && isIncomplete(signature.getReturnType()),
    );
    const returned = (constructs.length ? [] : calls).map((signature) => signature.getReturnType());
    const inline = signatures
      .map(({ declaration }) => declaration)
      .filter((node) => node && ts.isCallSignatureDeclaration(node));
    const record = {
      kind: constructs.length ? "class" : "function",
      ...(guessed ? {} : parametersOf(signatures)),
      asynchronous: agreed(returned.map(isPromise)),
    };
    return {
      record,
      signatures: guessed ? [] : signatures,
      deprecated: inline.length === signatures.length ? docs.deprecation(inline) : undefined,
      instances: constructs.map((signature) => signature.getReturnType()),
      returns: returned.map((each) =>
        isPromise(each) === false ? each : (checker.getAwaitedType(each) ?? each),
      ),
    };
  }

  const described = new Map();
  function callOf(type) {
    if (!described.has(type)) described.set(type, describeCall(type));
    return described.get(type);
  }

  return { callOf, hasUnlistedKey, takesKey };
}

module.exports = { callReader };
