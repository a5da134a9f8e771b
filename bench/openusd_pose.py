"""openusd_pose.py MODEL SECONDS OUTPUT: OpenUSD opens a stage and writes out its meshes at one time.

The arrays are written as they lie in memory, beside each mesh's matrix, so that Python does no work on them.
"""

import sys
from pathlib import Path

from pxr import Usd, UsdGeom


def main(model: str, seconds: float, output: Path) -> None:
    stage = Usd.Stage.Open(model)
    time = stage.GetStartTimeCode() + seconds * stage.GetTimeCodesPerSecond()
    matrices = UsdGeom.XformCache(time)
    with output.open("wb") as file:
        for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
            mesh = UsdGeom.Mesh(prim)
            if mesh and mesh.ComputeVisibility(time) != UsdGeom.Tokens.invisible:
                file.write(repr(matrices.GetLocalToWorldTransform(prim)).encode())
                for name in ("points", "faceVertexCounts", "faceVertexIndices"):
                    file.write(memoryview(prim.GetAttribute(name).Get(time)))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]))
