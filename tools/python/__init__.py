"""Running a model's Python in a sandbox, with the other tools as its functions."""

from agent import Context, Result, tool, views


# The sandbox times the code itself. These seconds only bound the waits for other tools.
@tool(runs_code=True, seconds=600, check={"code": "6 * 7"})
async def run_python(code: str, context: Context) -> Result:
    """Run Python to calculate or to combine tools, and get what it printed and its last value
    (cut to 16,000 characters). The other tools are functions that return their text, or with
    as_data=True their data; asyncio.gather runs them at once. There are no files, network,
    numpy, pandas, zoneinfo, fractions, heapq, string, yield or del.

    Args:
        code: Python source. Variables last until you answer.
    """
    from tools.python.rewrite import unwrap
    from tools.python.sandbox import execute

    code = unwrap(code)
    outcome = await execute(code, context)
    return Result(
        outcome.text or "The code ran and printed nothing.",
        view=views.Code(code=code, output=outcome.text),
        summary="Ran code" if outcome.ok else "Ran code that failed",
        ok=outcome.ok,
    )
