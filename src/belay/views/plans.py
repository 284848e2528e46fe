"""What the agent and the user are told of a plan's tasks."""

from belay.base.text import cap_bytes, clean, one_line, plural
from belay.model.evidence import Handover, Ruling
from belay.model.loop import Loop
from belay.model.progress import Step
from belay.model.records import Happening
from belay.model.task import Commit
from belay.views.parts import about, some
from belay.views.quoting import lines, short, size

_NAMED_FILES = 4


def task_brief(loop: Loop, room: int) -> str:
    """Return what is done, this task, and how earlier attempts at it ended. Its detail is cut to fit *room* bytes."""
    step, plan = loop.progress.step, loop.spec.plan
    if not (step and plan):
        return ""
    task, done = step.task, loop.progress.last_done
    section = f" (under {short(task.section, 60)})" if task.section else ""
    head = lines(
        f"Done before this: {short('; '.join(done), 160)}" if done else "",
        f"Task {step.number} of {plan.size}{section}: {short(task.title, 200)}",
    )
    tail = lines(
        *(f"An earlier attempt: {short(attempt, 160)}" for attempt in step.attempts[-2:]),
        _offer(step),
        "Do only this task, then stop: belay gives you the next.",
    )
    return lines(head, _detail(step, plan.path, room - size(head, tail)), tail)


def how_it_ended(handover: Handover) -> str:
    """Return one sentence on the task that has just ended."""
    step = handover.ended
    name = f"task {step.number} ({one_line(step.task.title, 60)})"
    if step.status == "converged":
        return f"{name} converged{committed(step.commit)}."
    if step.is_done:
        return f"{name} needs review, and its work stays{committed(step.commit)}."
    ending = _sentence(f"{name} is set aside: {step.attempts[-1]}") if step.attempts else f"{name} is not done."
    return " ".join(filter(None, (ending, rolled_back(handover.rolled))))


def rolled_back(rolled: Happening | None) -> str:
    if rolled is None or not rolled.paths:
        return ""
    return f"Rolled back: {some(rolled.paths, _NAMED_FILES)} (`{rolled.way_back}` undoes that)."


def side_effects(ruling: Ruling) -> list[str]:
    """Return a line for each thing that belay itself did in the project at this stop."""
    done = [how_it_ended(ruling.handover) if ruling.handover else "", rolled_back(ruling.put_back)]
    if ruling.verdict.kind == "converged" and (commit := committed(ruling.loop.progress.commit)):
        done.append(f"the work is done{commit}.")
    return [f"belay: {line}" for line in done if line]


def committed(commit: Commit | None) -> str:
    if commit is None:
        return ""
    if commit.failure:
        return f", but its commit failed ({one_line(commit.failure, 160)}) and the work is uncommitted"
    left_out = f", without {some([file.path for file in commit.left_out])}" if commit.left_out else ""
    return f", committed as {commit.id[:7]}{left_out}" if commit.id else left_out and f", not committed{left_out}"


def next_task(ruling: Ruling) -> str:
    handover = ruling.handover
    assert handover and handover.loop.progress.step and handover.loop.spec.plan
    step, plan = handover.loop.progress.step, handover.loop.spec.plan
    return f"belay: next is task {step.number} of {plan.size}: {one_line(step.task.title, 60)}."


def ended(ruling: Ruling) -> str:
    handover = ruling.handover
    assert handover and handover.loop.spec.plan
    loop, step = handover.loop, handover.unconverged
    done = f"{loop.progress.tasks_converged} of {handover.loop.spec.plan.size} done"
    if step is None:
        after = f"converged after {plural(loop.totals.holds, 'hold')}: {done}. /belay-report has the record."
        return about(loop, after)
    if step.question:
        advice = f"Claude asks: {one_line(step.question, 400)} Your answer resumes it."
    else:
        advice = "/belay-report has each task's ending, and any question; /belay-resume takes up the rest."
    return about(loop, f"ended as {step.status}, as task {step.number} did: {done}. {advice}")


def stuck(ruling: Ruling) -> str:
    step = ruling.loop.progress.step
    assert step
    return about(
        ruling.loop,
        f"is paused: task {step.number} ({one_line(step.task.title, 60)}) {_sentence(step.attempts[-1])} "
        "Type /belay-resume, with a hint for Claude, to try again.",
    )


def not_rolled_back(ruling: Ruling) -> str:
    problem = one_line(ruling.loop.note, 300)
    return about(ruling.loop, f"is paused: it had to roll the files back, but {problem}. Look, then /belay-resume.")


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def _detail(step: Step, path: str, room: int) -> str:
    detail = clean(step.task.detail).strip()
    if size(detail) <= room or not detail:
        return detail
    pointer = f"(Read the whole task in {short(path, 120)}, from line {step.task.line}.)"
    room -= size(pointer) + 1
    return lines(cap_bytes(detail, room) if room > 0 else "", pointer)


def _offer(step: Step) -> str:
    if step.set_aside is None:
        return ""
    return f"Its work was set aside. If it helps, `belay restore --to {step.set_aside}` brings those files back."
