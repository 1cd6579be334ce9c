"""`kyanite token`: makes a token, and manages its PINs, its objects and its backups."""

from __future__ import annotations

import argparse
import hashlib
import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import cast

from kyanite._formats import keyfile
from kyanite._runtime.binding import constant
from kyanite._runtime.token import VARIABLE, Library, Object, Role, Token
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, ML_KEM_1024, CurveScheme, ParameterSet
from kyanite.cli import _passwords
from kyanite.cli._common import (
    ExitStatus,
    Subparsers,
    blaming,
    input_name,
    open_input,
    print_json,
    printable,
    say,
)
from kyanite.cli._device import add_device_options, named_device, open_device
from kyanite.cli._key_files import read_pin, read_small_file
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.errors import InputError, UnsupportedAlgorithm
from kyanite.serialization import load_private_key, load_public_key

_ALGORITHMS = {each.name: each for each in (*KEM_SETS, *DSA_SETS)}
_ID_BYTES = 20
_MOST_BACKUP_BYTES = 1 << 30

_Action = Callable[[Token, argparse.Namespace], int | None]


def register(subparsers: Subparsers) -> None:
    """Add `token` and its actions."""
    summary = "keep keys in a token, wrapped for one device"
    note = "KYANITE_TOKEN names its folder. PINs come from KYANITE_PIN, KYANITE_SO_PIN or a prompt."
    command = subparsers.add_parser("token", help=summary, description=summary, epilog=note)
    actions = command.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(name: str, action: _Action, summary: str) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=summary, description=summary, epilog=note)
        parser.set_defaults(func=_run, action=action)
        add_device_options(parser)
        return parser

    init = add("init", _init, "make a token")
    keygen = add("keygen", _keygen, "generate a key pair in the token")
    keygen.add_argument("algorithm", metavar="ALG", choices=_ALGORITHMS, help="%(choices)s")
    import_ = add("import", _import, "add a private key, a public key or a certificate")
    import_.add_argument("file", metavar="FILE", help="in PEM or DER, or PKCS#12")
    _passwords.add_password_option(import_)
    add("list", _list, "list the objects").add_argument(
        "--json", action="store_true", help="print JSON"
    )
    reference = add("reference", _reference, "write a private key's reference file again")
    delete = add("delete", _delete, "destroy every object of a label, or one by its name")
    whose = add("pin", _pin, "change a PIN to KYANITE_NEW_PIN").add_mutually_exclusive_group()
    whose.add_argument("--so", action="store_true", help="change the SO's PIN, not the user's")
    whose.add_argument("--reset", action="store_true", help="as the SO, replace the user's PIN")
    identity = add("identity", _identity, "write the public key under which backups come here")
    identity.add_argument("--out", required=True, metavar="DEVICE", help="where to write it")
    backup = add("backup", _backup, "copy what may move into a file for another device")
    backup.add_argument("--to", required=True, metavar="DEVICE", help="that device's identity")
    backup.add_argument("--out", required=True, metavar="FILE", help="where to write the backup")
    restore = add("restore", _restore, "add the objects of a backup that was made for this device")
    restore.add_argument("file", metavar="FILE", help="the backup")

    for parser in (init, keygen, import_):
        parser.add_argument("--label", required=True, type=_label, metavar="TEXT", help="its label")
    for parser in (reference, delete):
        parser.add_argument("label", type=_label, metavar="LABEL", help="or a name from `list`")
    for parser in (keygen, import_):
        parser.add_argument(
            "--allow-backup", action="store_true", help="let the key move to other devices"
        )
    for parser in (keygen, import_, reference):
        parser.add_argument(
            "--out", required=parser is not import_, metavar="KEY", help="the reference file"
        )
        parser.add_argument("--pub", metavar="PUB", help="where to write the public key")
    for parser in (keygen, import_, reference, identity, backup):
        parser.add_argument("--force", action="store_true", help="overwrite existing key files")


def _label(text: str) -> bytes:
    with suppress(UnicodeError):
        if text:
            return text.encode()
    raise argparse.ArgumentTypeError("a label is UTF-8 text, and is not empty")


def _shown(label: bytes) -> str:
    return printable(label.decode(errors="backslashreplace"))


def _run(args: argparse.Namespace) -> int:
    with Token(Library(named_device(args))) as token:
        if args.action not in (_init, _identity):
            token.describe()  # says what is wrong before any PIN is asked for
        return args.action(token, args) or ExitStatus.SUCCESS


def _log_in(token: Token, role: Role = "user") -> None:
    token.login(role, read_pin(role))


def _init(token: Token, args: argparse.Namespace) -> None:
    if not os.environ.get(VARIABLE):
        raise InputError(f"set {VARIABLE} to the folder for the new token", "no_token")
    so_pin, pin = read_pin("SO", new=True), read_pin("user", new=True)
    least, most = constant("TOKEN_MIN_PIN_BYTES"), constant("TOKEN_MAX_PIN_BYTES")
    if not least <= len(pin) <= most:  # before half a token is made
        raise InputError(f"the user PIN must have {least} to {most} bytes", "pin_length")
    token.init(args.label, so_pin)
    token.login("SO", so_pin)
    token.init_pin(pin)
    print(f"Made the token {_shown(args.label)}. It needs {printable(token.locate_root())}.")


def _pin(token: Token, args: argparse.Namespace) -> None:
    role: Role = "SO" if args.so else "user"
    current = read_pin("SO" if args.reset else role)
    token.login("SO" if args.reset else role, current)
    new = read_pin(role, new=True, variable="KYANITE_NEW_PIN")
    if args.reset:
        token.init_pin(new)
    else:
        token.change_pin(role, current, new)


def _read_all(token: Token, names: Sequence[bytes]) -> tuple[list[Object], dict[bytes, str]]:
    """The objects that can be read, and what is wrong with each of the others."""
    objects, faults = [], {}
    for name in names:
        try:
            objects.append(token.load(name))
        except InputError as error:
            if error.reason != "no_object":  # another process has just deleted it
                faults[name] = str(error)
    return sorted(objects, key=lambda each: (each.label, each.kind, each.name)), faults


def _title(each: Object) -> str:
    return f"{each.kind} {_shown(each.label)}"


def _id_of(public_key: bytes) -> bytes:
    """PKCS#11 clients match a key's two halves and its certificate by their id."""
    return hashlib.sha256(public_key).digest()[:_ID_BYTES]


def _key_outputs(args: argparse.Namespace, inputs: Sequence[str] = ()) -> None:
    paths = (path for path in (args.out, args.pub) if path is not None)
    check_outputs([Output(path, key=True) for path in paths], inputs, force=args.force)


def _public_pem(parameters: ParameterSet | None, key: bytes) -> bytes:
    der = keyfile.encode_public_key(keyfile.KeyType(cast(ParameterSet, parameters)), key)
    return keyfile.armour(keyfile.PUBLIC, der)


def _write_key_files(token: Token, args: argparse.Namespace, key: Object) -> None:
    contents = {}
    if args.out is not None:
        reference = keyfile.armour(keyfile.REFERENCE, token.write_reference(key))
        contents[Output(args.out, private=True, key=True)] = reference
    if args.pub is not None:
        contents[Output(args.pub, key=True)] = _public_pem(key.parameters, key.value)
    write_outputs(contents, force=args.force)


def _add(token: Token, args: argparse.Namespace, model: Object, seed: bytes | None = None) -> None:
    """Store an object, a private key with its public key, and write their files: all or none."""
    kinds = (model.kind, "public key") if model.kind == "private key" else (model.kind,)
    for each in _read_all(token, token.find(model.label))[0]:
        if each.kind in kinds:
            message = f"the token has a {_title(each)} already; choose another label"
            raise InputError(message, "exists")
    _log_in(token)
    made = [token.make(model, seed)]
    if model.kind == "private key":
        made[0] = token.revise(made[0], id=_id_of(made[0].value))
        made.append(token.make(replace(made[0], kind="public key", may_backup=False)))
    with ExitStack() as undo:
        for each in made:
            token.store(each)
            undo.callback(token.delete, each.name)
        _write_key_files(token, args, made[0])
        undo.pop_all()


def _keygen(token: Token, args: argparse.Namespace) -> None:
    _key_outputs(args)
    parameters = _ALGORITHMS[args.algorithm]
    _add(token, args, Object("private key", args.label, parameters, may_backup=args.allow_backup))


def _import(token: Token, args: argparse.Namespace) -> None:
    _key_outputs(args, [path for path in (args.file, args.password_file) if path is not None])
    data = read_small_file(args.file)
    with blaming(input_name(args.file)):
        if keyfile.find_reference(data) is not None:
            raise InputError("a reference holds no key; move keys with a backup", "format")
        read = _read_private_key if keyfile.has_private_key(data) else _read_public_object
        model, seed = read(args, data)
    _add(token, args, model, seed)


def _plain(key_type: keyfile.KeyType) -> ParameterSet:
    if key_type.prehash:
        raise UnsupportedAlgorithm("a token cannot hold a key that is bound to one pre-hash")
    if isinstance(key_type.parameters, CurveScheme):
        raise UnsupportedAlgorithm(f"a token cannot hold an {key_type.parameters.name} key")
    return key_type.parameters


def _read_private_key(args: argparse.Namespace, data: bytes) -> tuple[Object, bytes | None]:
    password = _passwords.read_password(args.password_file) if keyfile.is_encrypted(data) else None
    key = load_private_key(data, password, device=open_device(args))
    if key._seed is None:
        raise InputError("a token holds only seeds, and this file has the expanded key", "no_seed")
    model = Object("private key", args.label, _plain(key._type), may_backup=args.allow_backup)
    return model, key._seed


def _read_public_object(args: argparse.Namespace, data: bytes) -> tuple[Object, bytes | None]:
    if args.out is not None or args.pub is not None or args.allow_backup:
        raise InputError("--out, --pub and --allow-backup need a private key", "argument")
    if not (certificates := keyfile.certificates(data)):
        key = load_public_key(data, device=open_device(args))
        raw = key.public_bytes_raw()
        return Object("public key", args.label, _plain(key._type), _id_of(raw), raw), None
    if len(certificates) > 1:
        raise InputError(f"it has {len(certificates)} certificates; import each alone", "format")
    key_id = b""
    with suppress(UnsupportedAlgorithm):  # such as an issuer's, with a classical key
        key_id = _id_of(keyfile.decode_public_key(certificates[0])[1])
    return Object("certificate", args.label, id=key_id, value=certificates[0]), None


def _list(token: Token, args: argparse.Namespace) -> int:
    label, serial = token.describe()
    objects, faults = _read_all(token, token.find())
    if args.json:
        about = {"label": label.decode(errors="backslashreplace"), "serial": serial.hex()}
        unreadable = [{"name": name.hex(), "error": error} for name, error in faults.items()]
        print_json({**about, "objects": list(map(_as_json, objects)), "unreadable": unreadable})
    else:
        print(f"Token {_shown(label)}, serial number {serial.hex()}")
        for each in objects:
            algorithm = each.parameters.name if each.parameters else "-"
            right = "backup" if each.may_backup else "-"
            facts = f"{each.name.hex()}  {each.kind:11}  {algorithm:11}  {right:6}"
            print(f"{facts}  {_shown(each.label)}")
    for error in faults.values():
        say(error)
    return ExitStatus.BAD_INPUT if faults else ExitStatus.SUCCESS


def _as_json(each: Object) -> dict[str, object]:
    return {
        "name": each.name.hex(),
        "kind": each.kind,
        "label": each.label.decode(errors="backslashreplace"),
        "id": each.id.hex(),
        "algorithm": each.parameters.name if each.parameters else None,
        "may_backup": each.may_backup,
        "imported": each.imported,
    }


def _choose(token: Token, text: bytes) -> tuple[list[Object], dict[bytes, str]]:
    """What a label or a name stands for: something, and at most one private key."""
    objects, faults = _read_all(token, token.find(text))
    if not objects and not faults and re.fullmatch(rb"[0-9a-f]{32}", text):
        objects, faults = _read_all(token, [bytes.fromhex(text.decode())])
    if not objects and not faults:  # the index may have been lost
        objects = [each for each in _read_all(token, token.find())[0] if each.label == text]
    if not objects and not faults:
        raise InputError(f"the token has nothing with the label {_shown(text)}", "no_object")
    if sum(each.kind == "private key" for each in objects) > 1:
        raise InputError(
            f"several private keys have the label {_shown(text)}; name one", "argument"
        )
    return objects, faults


def _reference(token: Token, args: argparse.Namespace) -> None:
    _key_outputs(args)
    objects, faults = _choose(token, args.label)
    if not (keys := [each for each in objects if each.kind == "private key"]):
        cause = next(iter(faults.values()), f"{_shown(args.label)} is not a private key")
        raise InputError(cause, "argument")
    _write_key_files(token, args, keys[0])


def _delete(token: Token, args: argparse.Namespace) -> None:
    objects, faults = _choose(token, args.label)
    # Nothing shows that a damaged file has this label, so it goes only by its own name.
    if doubtful := [name.hex() for name in faults if name.hex().encode() != args.label]:
        raise InputError(f"{doubtful[0]} cannot be read; delete it by that name first", "damaged")
    _log_in(token)
    titles = {each.name: _title(each) for each in objects}
    for name, title in (titles or dict.fromkeys(faults, "damaged object")).items():
        token.delete(name)
        print(f"Deleted the {title}.")


def _fingerprint(identity: bytes) -> str:
    return hashlib.sha256(identity).hexdigest()


def _identity(token: Token, args: argparse.Namespace) -> None:
    out = Output(args.out, key=True)
    check_outputs([out], [], force=args.force)
    identity = token.identity()
    write_outputs({out: _public_pem(ML_KEM_1024, identity)}, force=args.force)
    print(f"This device has the fingerprint {_fingerprint(identity)}.")


def _backup(token: Token, args: argparse.Namespace) -> int:
    out = Output(args.out, private=True, key=True)
    check_outputs([out], [args.to], force=args.force)
    data = read_small_file(args.to)
    with blaming(input_name(args.to)):
        key_type, identity = keyfile.decode_public_key(data)
        if key_type.parameters != ML_KEM_1024:
            raise InputError(
                "not a device's identity; `kyanite token identity` writes one", "format"
            )
    _log_in(token)
    objects, faults = _read_all(token, token.find())
    staying = [each for each in objects if each.kind == "private key" and not each.may_backup]
    halves = {each.value for each in staying}
    moving = [each for each in objects if each.may_backup or each.value not in halves]
    write_outputs({out: token.back_up(identity, [each.name for each in moving])}, force=args.force)
    for each in moving:
        print(f"Backed up the {_title(each)}.")
    print(f"Only the device with the fingerprint {_fingerprint(identity)} can restore this.")
    for each in staying:
        say(f"left out the {_title(each)}, which was made without --allow-backup")
    for error in faults.values():
        say(f"left out: {error}")
    return ExitStatus.BAD_INPUT if faults else ExitStatus.SUCCESS


def _restore(token: Token, args: argparse.Namespace) -> None:
    with blaming(input_name(args.file)), open_input(args.file) as file:
        backup = file.read(_MOST_BACKUP_BYTES)
    _log_in(token)
    with blaming(input_name(args.file)):
        restored = _read_all(token, token.restore(backup))[0]
    print("\n".join(f"Restored the {_title(each)}." for each in restored) or "Nothing was missing.")
