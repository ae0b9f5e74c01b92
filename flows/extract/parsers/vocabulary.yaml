# The words that exports use. Matching ignores case, spacing, accents and punctuation. A column whose header is not
# listed is inferred from its values, so an entry only avoids a question. System-specific words are in
# ../mapping/systems/.

# The headers of each role.
headers:
  guest_id:
    [guest id, guest no, guest number, guest nr, guest code, guest ref, customer id, customer no,
     customer number, customer code, client id, client no, client number, profile id, profile no,
     profile number, member id, member no, member number, membership number, guest name id,
     客户编号, 客户号, 客户ID, 会员号, 会员编号, 会员卡号, 客人编号, 宾客编号,
     Gastnummer, Gast-Nr, Gast-ID, Gästenummer, Kundennummer, Kunden-Nr, Kunden-ID, Profilnummer,
     ID de cliente, ID del cliente, ID cliente, número de cliente, nº cliente, nº de cliente, código de cliente,
     ID de huésped, ID del huésped, ID huésped, número de huésped,
     numéro de client, numéro client, n° client, n° de client, code client, ID client, identifiant client]
  booking_id:
    [booking id, booking no, booking number, booking nr, booking ref, booking reference, book number,
     reservation id, reservation no, reservation number, res id, res no, resv name id, confirmation no,
     confirmation number, confirmation code, conf no, order id, order no, order number,
     订单号, 订单编号, 预订号, 预订编号, 预订单号, 确认号,
     Buchungsnummer, Buchungs-Nr, Buchungs-ID, Reservierungsnummer, Reservierungs-Nr, Res-Nr, Bestätigungscode,
     número de reserva, nº reserva, nº de reserva, ID de reserva, ID reserva, código de reserva, localizador,
     código de confirmación,
     numéro de réservation, numéro réservation, n° réservation, n° de réservation, ID réservation,
     code de confirmation, 予約番号, 予約コード, Номер брони, Rezervasyon No]
  check_in:
    [check in, check in date, arrival, arrival date, date of arrival, arrive, start date,
     入住日期, 入住时间, 抵店日期, 到店日期, 抵达日期,
     Anreise, Anreisedatum, Anreisetag, Ankunft, Startdatum,
     entrada, fecha de entrada, fecha entrada, llegada, fecha de llegada, fecha de inicio,
     arrivée, date d'arrivée, date arrivée, date de début, arrivo, chegada, チェックイン, チェックイン日, Заезд, Giriş]
  check_out:
    [check out, check out date, departure, departure date, date of departure, depart, end date,
     离店日期, 离店时间, 退房日期, 退房时间,
     Abreise, Abreisedatum, Abreisetag, Enddatum,
     salida, fecha de salida, fecha salida, fecha de finalización,
     date de départ, date départ, date de fin, partenza, saída, チェックアウト, チェックアウト日, Выезд, Çıkış]
  amount:
    [amount, total, total amount, grand total, accommodation total, price, total price, revenue,
     total revenue, room revenue, earnings, share amount per stay,
     金额, 消费金额, 总金额, 订单金额, 房费, 结算价, 结算金额,
     Preis, Betrag, Gesamtbetrag, Gesamtpreis, Umsatz, Summe, Einkünfte,
     precio, precio total, importe, importe total, monto, ingresos,
     prix, prix total, montant, montant total, tarif, revenus, unit price, prezzo, importo, preço, valor, Стоимость, Tutar]
  status:
    [status, booking status, reservation status, res status, resv status, order status,
     状态, 订单状态, 预订状态, 入住状态,
     Buchungsstatus, Reservierungsstatus,
     estado, estado de la reserva, estado de reserva, estado reserva, estatus,
     statut, état, statut de la réservation, statut réservation, stato, ステータス, Статус, Durum]
  property:
    [property, property id, property name, property code, hotel, hotel id, hotel name, hotel code, resort,
     酒店, 酒店名称, 酒店编号, 门店, Unterkunft, Hotelname, Betrieb, Haus, alojamiento, establecimiento,
     propiedad, établissement, id hotel]
  currency: [currency, currency code, ccy, curr, 币种, 结算币种, 货币, Währung, moneda, divisa, devise, monnaie, valuta, moeda, 通貨]
  updated_at:
    [updated at, updated, updated on, last updated, update date, modified, modified at, modified on,
     last modified, date modified, 更新时间, 修改时间, geändert am, zuletzt geändert, Änderungsdatum,
     aktualisiert am, fecha de modificación, última modificación, actualizado, date de modification,
     modifié le, mis à jour le]
  # Gives the other stay date in a file that has only one.
  nights:
    [nights, no of nights, number of nights, "# of nights", length of stay, 晚数, 入住晚数, 入住天数, Nächte,
     Anzahl Nächte, Übernachtungen, noches, número de noches, nuits, nombre de nuits]
  # Used only in a file with no status.
  cancelled_at:
    [cancellation date, cancel date, cancelled at, canceled at, cancelled on, canceled on, date cancelled, 取消时间,
     取消日期, storniert am, Stornodatum, Stornierungsdatum, fecha de cancelación, date d'annulation, annulé le]
  # A boolean flag. The header may have the prefix "is".
  cancelled: [cancelled, canceled, deleted, void, voided, storniert, gelöscht, cancelada, cancelado, annulé, annulée, 是否取消, キャンセル]
  # Used only if the amount is a unit price and no column is a total.
  quantity: [quantity, qty, Menge, cantidad, quantité, 数量]
  booked_at:
    [booked at, booked on, booked, booking date, date booked, reservation date, created, created at, created on, date created,
     Buchungsdatum, gebucht am, fecha de reserva, date de réservation, 预订日期, 预订时间, 下单时间]

# Generic headers, used only if no column has one of the role's headers above.
weak_headers:
  booking_id: [number, booking, reservation, Buchung, reserva]
  check_in: [date, stay date, order date, 日期, Datum, fecha]

# Substrings of a header that suggest the column's content, by category.
hints:
  name:   # a name or an e-mail address, unless the header has an id suffix
    [name, mail, nom, apellido, correo, courriel, booked by, gebucht von, reservado por, réservé par, contact, 姓名, 名字,
     邮箱, 邮件, booker, 氏名, ゲスト名]
  non_guest:   # the name of an entity other than the guest
    [apartment, room, house, unit, listing, property, hotel, company, agency, agent, channel, rate, group, product, owner, user,
     Zimmer, Wohnung, Firma, habitación, chambre, 房]
  booking: [booking, reserv, confirm, Buchung, Bestätigung, 订单, 预订]
  status: [status, estado, statut, 状态]
  policy: [policy, fee, deadline, Bedingung, Gebühr, Frist, política, politique, frais, 政策, refundable, reason, previous]   # not a status
  price: [price, Preis, precio, prix, tarif, 房费]   # possibly for one night or one unit
  name_part: [first, last, given, family, surname, Vorname, Nachname, apellido, prénom]
  cancellation: [cancel, storn, annul, anula, 取消, no show, delet, refund, void, キャンセル]
  birth: [birth, dob, Geburt, nacimiento, naissance, 生日, 出生]
  nightly: [daily, nightly, per night, night rate, room rate, adr, pro Nacht, Tagesrate, por noche, par nuit, 每晚]
  total: [total, gesamt, 总]
  count: [night, guest, adult, child, rooms, pax, Nächte, Gäste, Personen, noche, persona, nuit, personne, 数]
  booking_line: [room, night, folio, line no, item, Zimmer, Position, habitación, chambre, 房号, 房间]
  descriptive:   # an attribute that is neither a status nor a booking id
    [room, unit, apartment, listing, house, bed, categor, class, channel, source, origin, portal, agent, agency, company,
     market, segment, country, nation, city, region, address, zip, postal, language, gender, sex, title, salutation, meal,
     board, breakfast, plan, rate, package, payment, card, purpose, adult, child, infant, bab, guest, person, people, pax,
     night, consent, newsletter, marketing, opt in, vip, loyalty, tier, member, note, remark, comment, request, device, tax,
     fee, name, mail, phone, quantity, product, item, description, stock, week, month, year, season, parking, repeat, birth,
     Zimmer, Kanal, Quelle, Land, Sprache, Anrede, Verpflegung, Zahl, Erwachsene, Kinder, Bemerkung, habitación, canal, país,
     pago, régimen, niños, chambre, pays, paiement, enfant, 房, 渠道, 来源, 国籍, 性别, 支付, 备注, 人数]

# Complete headers that denote the guest's name.
name_headers: [guest, customer, client, Gast, Kunde, cliente, huésped, 客人, 客户, 入住人]
id_suffixes: [id, no, nr, number, nummer, code, 号]

# The words for each booking status.
statuses:
  valid:
    [valid, ok, confirmed, booked, reserved, guaranteed, definite, active, modified, checked in, check in,
     checked out, check out, ckin, ckot, in house, due in, due out, arrived, departed, stayed, completed,
     complete, past guest, currently hosting, started, processed,
     已离店, 已退房, 在住, 已入住, 已预订, 已确认, 已完成, 已结账,
     bestätigt, gebucht, reserviert, eingecheckt, ausgecheckt, angereist, abgereist, abgeschlossen, im Haus,
     confirmada, confirmado, reservada, reservado, completada, completado, finalizada, finalizado, alojado,
     confirmé, confirmée, réservé, réservée, terminé, terminée, arrivé, parti,
     confermata, confermato, 予約, Выехал, Подтверждено, Onaylandı]
  cancelled:
    [cancelled, canceled, cancel, cancellation, cxl, void, voided, declined, rejected, expired,
     cancelled by guest, canceled by guest, cancelled by hotel, canceled by hotel, cancelled by host,
     canceled by host, canceled by you,
     已取消, 取消, storniert, Storno, Stornierung, abgesagt,
     cancelada, cancelado, anulada, anulado, annulé, annulée, annulation,
     cancellata, cancellato, annullata, キャンセル, Отменён, Отменено, İptal, deleted]
  no_show:
    [no show, nosh, 未到, 未到店, 应到未到, nicht erschienen, nicht angereist, Nichterscheinen,
     no presentado, no presentada, no se presentó, non présenté, non présentée, non-présentation]
  tentative:
    [tentative, optional, option, inquired, inquiry, enquired, enquiry, pending, confirmation pending,
     unconfirmed, not confirmed, provisional, requested, waitlist, waitlisted, 待确认, 未确认, 暂定,
     vorläufig, angefragt, Anfrage, unbestätigt, pendiente, provisoire, en attente]
  not_a_stay: [blocked, block, owner stay, owner block, out of order, closed period]

# The words that label non-data rows.
labels:
  totals:
    [total, totals, sum, Summe, Summen, Gesamt, Insgesamt, Ergebnis, Übertrag, suma, totales, total general, total général,
     totaux, somme, totale, totaal, 合计, 总计, 小计, 汇总]
  # Total labels that never occur in a guest's name.
  non_name_totals: [grand total, subtotal, sub-total, Zwischensumme, Gesamtsumme, Gesamtergebnis, sous-total]
  # Total and footer labels that can also be a guest's complete name.
  name_like_labels: [sum, suma, somme, Stand]
  # These three lists combine with a total into a label, as in "Total for day", "Tagessumme" or "Gesamtbetrag".
  periods:
    [day, daily, date, week, weekly, month, monthly, year, period, page, Tag, Tages, Woche, Wochen, Monat, Monats, Jahr,
     Jahres, Seite, día, diario, semana, mes, mensual, año, jour, journée, semaine, mois, mensuel, année, 日, 本日, 当日, 月, 本月]
  measures:
    [amount, revenue, booking, bookings, reservation, reservations, Betrag, Umsatz, Buchung, Buchungen, importe, reserva,
     reservas, montant, réservation, réservations, 金额, 笔]
  linking_words: [for, of, the, per, für, pro, de, del, du, la]
  # Other aggregates in a spreadsheet's subtotal rows.
  statistics: [count, average, Anzahl, Mittelwert, promedio, moyenne, 计数, 平均值]
  # Labels of a footer row that states when the report was generated.
  footers:
    [printed, printed on, generated, generated on, exported, exported on, gedruckt am, erstellt am, Stand, impreso el,
     imprimé le, 打印时间, 打印日期, 导出时间]

# Currency labels other than the ISO codes and the CLDR symbols.
currency_words:
  {EURO: EUR, EUROS: EUR, US$: USD, AU$: AUD, S$: SGD, RMB: CNY, 元: CNY, 人民币: CNY, 円: JPY, 원: KRW, TL: TRY, РУБ: RUB,
   Р: RUB, ГРН: UAH, LEI: RON, Đ: VND, VNĐ: VND, SFR: CHF}

# The values of a boolean column.
flags:
  "yes": ["1", "1.0", "-1", "true", t, "yes", "y", x, ja, j, wahr, sí, sim, oui, vrai, verdadero, vero, 是, はい, да]
  "no": ["0", "0.0", "false", f, "no", "n", nein, falsch, não, non, faux, falso, 否, いいえ, нет]
