"""Small files in each format, written here from the formats' layouts."""

import io
import struct

import numpy as np

AXIS = [900 + 10.5 * point for point in range(30)]
VALUES = [round(50 + 30 * np.sin(point / 3).item(), 2) for point in range(30)]
SAMPLE = [1000 + 100 * value for value in VALUES]


def rows(*columns, separator="\t", mark="."):
    return "".join(separator.join(f"{cell:.3f}".replace(".", mark) for cell in row) + "\n" for row in zip(*columns))  # noqa: B905


def ocean_view(axis=AXIS, values=VALUES, mode="Wavelengths", time_s=0.02, serial="USB2+H1"):
    return (
        f"Data from a.txt Node\n\nSpectrometer: {serial}\nIntegration Time (sec): {time_s:E}\nScans to average: 10\n"
        f"XAxis mode: {mode}\nNumber of Pixels in Spectrum: {len(axis)}\n>>>>>Begin Spectral Data<<<<<\n"
    ) + rows(axis, values)


def avantes(axis=AXIS, sample=SAMPLE, result=VALUES, time_s=0.1, name="Reflectance", unit="%"):
    return (
        f"pellet\nIntegration time [ms]: {time_s * 1000:.3f}\nAveraging Nr. [scans]: 4\n"
        "Data measured with spectrometer [name]: 12U1\n"
        f"Wave   ;Sample   ;Dark     ;Reference;{name}\n[nm]   ;[counts] ;[counts] ;[counts] ;[{unit}]\n\n"
    ) + rows(axis, sample, [1000] * len(axis), [11000] * len(axis), result, separator=";", mark=",")


def wasatch(technique="", pixels=30):
    shifts = [1e7 / 785 - 1e7 / point for point in AXIS]
    return (
        f"ENLIGHTEN Version,4.1\nSerial Number,WP-1\nTechnique,{technique}\nIntegration Time,200\n"
        f"Pixel Count,{pixels}\n\nPixel,Wavelength,Wavenumber,Processed,Raw,Dark,Reference\n"
    ) + rows(range(30), AXIS, shifts, VALUES, SAMPLE, separator=",").replace("\n", ",,\n")


def wasatch_rows():
    settings = "800,50,0,0,750,5"
    return (
        "Dash Output v2.1,ENLIGHTEN version: 4,Row,Pixel Data,WP-1\n"
        "Line Number,Note,CCD C0,CCD C1,CCD C2,CCD C3,Laser Wavelength,Pixel Count\n"
        f"1,pixels,,,,,,,0,1,2,3,4\n1,PE,{settings},5,6,7,8,9\n1,dark,{settings},1,1,1,1,1\n2,,{settings},9,8,7,6,5\n"
    )


def nirscan():
    return (
        "Scan Config Name:,Column 1,,\nDigital Resolution:,30,,\n"
        "Wavelength (nm),Absorbance (AU),Reference Signal (unitless),Sample Signal (unitless)\n"
    ) + rows(AXIS, VALUES, SAMPLE, SAMPLE, separator=",")


def jcamp(data, points=10, x_units="1/CM", kind="INFRARED SPECTRUM", form="XYDATA= (X++(Y..Y))"):
    return (
        f"##TITLE= t\n##JCAMP-DX= 4.24\n##DATA TYPE= {kind}\n##XUNITS= {x_units}\n##YUNITS= ABSORBANCE\n"
        f"##FIRSTX= 1\n##LASTX= 10\n##YFACTOR= 0.5 $$ a remark\n##NPOINTS= {points}\n##{form}\n{data}\n##END=\n"
    )


def spc(spectra, *, flags=0, exponent=-128, kind="f4", order="<", x_type=3, y_type=129, axis=b""):
    """Each spectrum is its own exponent and its stored numbers."""
    version, points = 0x4B if order == "<" else 0x4C, len(spectra[0][1])
    fields = (flags, version, exponent, points, 900, 930, len(spectra), x_type, y_type)
    data = struct.pack(f"{order}BBxbIddIBB", *fields).ljust(512, b"\0") + axis
    for own, numbers in spectra:
        data += struct.pack("xb", own).ljust(32, b"\0") + np.array(numbers, order + kind).tobytes()
    return data


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()
